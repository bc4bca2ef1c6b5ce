// zipstride-mpi: the sort command on every rank, with the entries sorted across them.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <numeric>
#include <optional>

#include "../../mpi/group.hpp"
#include "../commands.hpp"
#include "../staging.hpp"

namespace zipstride::tool {
namespace {

using detail::files::Team;
using detail::ranks::Group;

// The further columns stay where they were read while their offsets travel with the edges. Each
// rank then asks for those of the edges that it got.
class FurtherColumns {
 public:
  // Makes the offsets count through all ranks' text.
  FurtherColumns(const Team& team, io::Graph& graph) : team_(team), graph_(graph) {
    if (graph.text.empty()) {
      graph.text.assign(1, '\n');
      graph.text_offsets.assign(graph.rows.size(), 0);
    }
    starts_ = team.gather(static_cast<Index>(graph.text.size()));
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), Index{0});
    for (Index& offset : graph.text_offsets) offset += starts_[team.rank];
  }

  void fetch() const {
    std::vector<std::string> messages(team_.size);
    for (const Index offset : graph_.text_offsets) {
      detail::files::pack(offset, messages[owner(offset)]);
    }
    messages = team_.exchange(std::move(messages));
    for (std::string& message : messages) message = answer(message);
    graph_.text = io::Column<char>();
    messages = team_.exchange(std::move(messages));

    std::vector<Index> next;
    for (std::string& message : messages) {
      next.push_back(static_cast<Index>(graph_.text.size()));
      graph_.text.insert(graph_.text.end(), message.begin(), message.end());
      std::string().swap(message);
    }
    for (Index& offset : graph_.text_offsets) {
      Index& cursor = next[owner(offset)];
      offset = cursor;
      cursor += static_cast<Index>(line_at(offset).size()) + 1;
    }
  }

 private:
  Index owner(Index offset) const {
    return std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin() - 1;
  }

  std::string_view line_at(Index offset) const { return files::text_at(graph_.text, offset); }

  std::string answer(const std::string& message) const {
    std::vector<Index> offsets;
    detail::files::unpack(message, offsets);
    std::string lines;
    for (const Index offset : offsets) {
      detail::files::pack(line_at(offset - starts_[team_.rank]), lines);
    }
    return lines;
  }

  const Team& team_;
  io::Graph& graph_;
  std::vector<Index> starts_;
};

// The public calls take only ids within a shape, and cannot leave duplicates unmerged on one rank.
template <class Exec>
void redistribute(const Exec& exec, Group& group, const Options& options, io::Graph& graph) {
  Staging staging(exec);
  const auto columns = staging.put(graph);
  auto keys = detail::keys_of(ids_in(columns, options.by_column));
  const auto payloads = detail::columns_of(payloads_in(columns));
  auto results = columns;
  detail::ranks::Job job;
  job.context = detail::context_of(exec, "sort");
  job.on_device = !std::is_same_v<Exec, Host>;
  job.keys = detail::key_set(keys);
  job.payloads = detail::span_of(payloads);
  if (options.coalesce) job.goal = detail::ranks::Job::Goal::grouped;
  job.allocate = [&](Index size, Index /*rows*/) {
    for (auto& column : results) column = staging.allocate(column.type(), size);
    detail::ranks::Target target{detail::columns_of(results), {}};
    if (options.by_column) std::swap(target.columns[0], target.columns[1]);
    return target;
  };
  const Index size = run_in_group(group, job).size;
  staging.fetch(results, graph, size);
}

void sort_across(Group& group, const Team& team, const Device& device, const Options& options,
                 io::Graph& graph) {
  std::optional<FurtherColumns> further;
  if (team.any(!graph.text.empty())) further.emplace(team, graph);
  device.run([&](const auto& exec) { redistribute(exec, group, options, graph); });
  if (further) further->fetch();
}

// The ranks of one machine take its GPUs in turn.
int rank_on_this_machine() {
  MPI_Comm neighbours = MPI_COMM_NULL;
  int rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
  MPI_Comm_rank(neighbours, &rank);
  MPI_Comm_free(&neighbours);
  return rank;
}

int run(int argc, char** argv) {
  const int ordinal = rank_on_this_machine();
  Group group(MPI_COMM_WORLD, "sort");
  Console console("zipstride-mpi", /*silent=*/group.rank() != 0);
  int status = 0;
  try {
    group.together([&] {
      const Team team{group.rank(), group.size(), [&](Index value) { return group.gather(value); },
                      [&](auto messages) { return group.exchange(std::move(messages)); }};
      const CommandLine line = parse_command_line(argc, argv, /*distributed=*/true);
      status = line.status;
      if (line.options) {
        const auto sorter = [&](auto&... arguments) { sort_across(group, team, arguments...); };
        Options options = *line.options;
        options.reading.team = team;
        sort_file(options, Device(options, ordinal), {}, sorter, console);
      } else if (team.leads()) {
        std::fputs(line.text.c_str(), status == 0 ? stdout : stderr);
      }
    });
  } catch (const std::exception& error) {
    console.say(describe(error));
    status = 1;
  }
  // The first rank that exits with an error ends the others, so rank 0 must have had its say.
  std::fflush(nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  return status;
}

}  // namespace
}  // namespace zipstride::tool

int main(int argc, char** argv) try {
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding a quota is then an error with a message.
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  const int status = zipstride::tool::run(argc, argv);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "zipstride-mpi: %s\n", error.what());
  return 1;
}
