// The sort command.
#include <iomanip>

#include "../io/formats/formats.hpp"
#include "../io/text/text_writer.hpp"
#include "coalescer.hpp"
#include "commands.hpp"

namespace zipstride::tool {
namespace {

bool holds_cells(io::Format format) {
  return format == io::Format::edges || files::is_table(format);
}

// What writing over the input would lose, and how to keep it. Empty if nothing.
std::string loss_in_place(const Options& options, const files::Reading& reading,
                          io::Format format) {
  const bool binary = format == io::Format::npy || format == io::Format::csr;
  if (reading.in_archive) return "the archive";
  if (reading.has_problem_line) return "its problem line";
  if (options.renumber && options.map.empty())
    return "the vertices' old ids or names, which --map keeps";
  if (reading.left_cells || (reading.has_further && !holds_cells(format)) ||
      (reading.has_values && format == io::Format::npy))
    return "some of its columns";
  if (reading.dialect && reading.dialect->header && !files::is_table(format))
    return "its header, which --to csv or --to tsv keeps";
  if (length_of(reading.comments) > (binary ? 0 : files::max_comment_bytes))
    return binary ? "its comments" : "comments, of which at most 1M are kept";
  return "";
}

// Refuses a loss that nothing could make good, and names the columns that the format leaves out.
void check_losses(const Options& options, const files::Reading& reading, io::Format format,
                  Console& console) {
  const bool has_cells = holds_cells(format);
  if (reading.named && !has_cells && !options.renumber) {
    stop(
        reading.first_name, reading.first_name.empty() ? "" : ", so ",
        "the vertices have names, which a matrix or an array cannot hold; --renumber numbers them, "
        "and --map keeps the names");
  }
  if (const std::string loss = loss_in_place(options, reading, format);
      options.replaces_input && !loss.empty())
    stop("writing over the input would lose ", loss, "; give -o another name");
  if (format == io::Format::npy && (reading.has_further || reading.has_values)) {
    console.warn("a .npy file holds only the ids; --to csr or --to edges keeps the values");
  } else if (!has_cells && reading.has_further) {
    console.warn(
        concat("a matrix holds no columns ",
               options.coalesce == Reducer::count ? "beside the count" : "after the weight",
               "; --to edges keeps them"));
  }
}

// Sorted and merged entries, as often as a writer wants them.
class Result {
 public:
  Result(const Options& options, Pipeline& pipeline, io::Format format, Console& console)
      : pipeline_(pipeline),
        graph_(pipeline.reading.graph),
        console_(console),
        kept_(options.temp_dir, 1),
        shows_progress_(options.output != "-") {
    if (options.coalesce) coalescer_.emplace(options, graph_, console);
    outline_ = outline_of(graph_);
    if (coalescer_) coalescer_->convert_values(outline_);
    entries = pipeline.entries;
    if (pipeline.pieces() == 1) {
      produce([](io::Graph&) {});  // The one batch stays where it is.
    } else if (files::repeats_batches(outline_, format) || must_count_first(format)) {
      produce([&](io::Graph& batch) { kept_.append(batch); });
    } else {
      streams_ = true;
    }
  }

  files::Batches batches(const files::Team& team) {
    return {outline_, team.sum(entries),
            [this](const files::Batches::Visit& visit) { each(visit); }, !streams_};
  }

  Index entries = 0;  // This member's. If they stream, it is final only afterwards.

 private:
  // A format that starts with its number of entries cannot stream if that is not known yet, or if
  // an id may turn out not to fit a matrix.
  bool must_count_first(io::Format format) const {
    const bool ids_fit =
        pipeline_.least_id >= 0 && std::max(graph_.num_rows, graph_.num_cols) < INT64_MAX;
    return files::counts_entries(format) && (coalescer_ || !ids_fit);
  }

  static io::Graph outline_of(const io::Graph& graph) {
    io::Graph outline;
    outline.values = files::make_values(static_cast<files::ValueKind>(graph.values.index()));
    std::tie(outline.num_rows, outline.num_cols, outline.id_base, outline.npy_row_per_edge,
             outline.headings) = std::tie(graph.num_rows, graph.num_cols, graph.id_base,
                                          graph.npy_row_per_edge, graph.headings);
    outline.with_header = graph.with_header;
    return outline;
  }

  void produce(const Coalescer::Visit& visit) {
    const io::Progress progress = pipeline_.pieces() > 1 && (shows_progress_ || !streams_)
                                      ? console_.stage("merging")
                                      : io::Progress();
    entries = 0;
    const auto count = [&](io::Graph& batch) {
      entries += length_of(batch.rows);
      visit(batch);
    };
    pipeline_.drain([&](io::Graph& batch, bool last, double done) {
      coalescer_ ? coalescer_->add(batch, last, count) : count(batch);
      if (progress) progress(done);
    });
  }

  void each(const files::Batches::Visit& visit) {
    if (streams_) return produce(visit);
    if (kept_.pieces() == 0) return visit(graph_);
    const io::Progress progress = shows_progress_ ? console_.stage("writing") : io::Progress();
    io::Graph batch = outline_;
    for (Index piece = 0; piece < kept_.pieces(); ++piece) {
      kept_.load({{piece, 0, kept_.size(piece)}}, batch);
      visit(batch);
      if (progress) progress(static_cast<double>(piece + 1) / static_cast<double>(kept_.pieces()));
    }
  }

  Pipeline& pipeline_;
  io::Graph& graph_;
  Console& console_;
  io::Graph outline_;
  std::optional<Coalescer> coalescer_;
  Spill kept_;
  bool shows_progress_, streams_ = false;
};

}  // namespace

void sort_file(const Options& options, const Device& device, const Budget& budget,
               const TeamSorter& across, Console& console) {
  const files::Team& team = options.reading.team;
  files::require_writable_name(options.output);
  files::require_writable_name(options.map);
  files::OutputFile out(options.output, team);
  std::optional<files::OutputFile> map;
  if (!options.map.empty()) map.emplace(options.map, team);

  Pipeline pipeline(options, device, budget, across, console);
  pipeline.read();
  const files::Reading& reading = pipeline.reading;
  const io::Format format = options.format.value_or(reading.graph.format);
  const Index pieces = pipeline.pieces();
  check_losses(options, reading, format, console);
  Result result(options, pipeline, format, console);

  files::WriteRequest request;
  request.threads = options.reading.threads;
  request.formulas = options.formulas;
  request.comments = reading.comments;
  request.spelled = options.reading.spelled;
  budget.apply(request);
  std::vector<std::string> all_names[2];
  if (reading.named && !options.renumber) {
    const auto whole = [&](const std::vector<std::string>& own, int side) {
      return team.size == 1 ? &own : &(all_names[side] = files::gather_lines(team, own));
    };
    request.row_names = whole(reading.graph.names, 0);
    request.col_names = options.reading.bipartite ? whole(reading.col_names, 1) : request.row_names;
  }
  console.clear_progress();
  if (options.output != "-" && pieces == 1) request.progress = console.stage("writing");
  if (map) {
    const bool from_zero = format == io::Format::npy || format == io::Format::csr;
    write_map(pipeline.old_ids(), reading,
              format == io::Format::matrix_market ? 1
              : from_zero                         ? 0
                                                  : reading.graph.id_base,
              options, *map);
    map->finish();
  }
  files::write_graph(result.batches(team), format, request, out);
  out.finish();
  // The output may replace the input, so the way back to the old ids is in place first.
  if (map) map->commit();
  out.commit();
  team.meet();
  for (const std::string& warning : out.warnings) console.warn(warning);
  for (const std::string& warning : map ? map->warnings : std::vector<std::string>())
    console.warn(warning);

  const Index read = team.sum(reading.entries), written = team.sum(result.entries);
  console.say(concat(written, written == 1 ? " entry" : " entries",
                     written == read ? "" : concat(" (from ", read, ")"), " sorted ",
                     pieces == 1 ? "" : concat("in ", pieces, " pieces "), "on ",
                     team.size == 1 ? "" : concat(team.size, " ranks, "), device.name(), " in ",
                     std::fixed, std::setprecision(3), pipeline.sort_seconds, " s, ",
                     console.seconds(), " s in all"));
}

}  // namespace zipstride::tool
