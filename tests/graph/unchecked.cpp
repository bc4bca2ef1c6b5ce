// Queries under unchecked(). The sanitizers and the simulator catch a stray access.
#include <zipstride/edge_sets.hpp>
#include <zipstride/subgraph.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Unchecked : public BackendTest<Exec> {
 protected:
  // Runs each query on a matrix of 400 x 400, and returns all that they give.
  std::vector<Longs> answers(const Exec& exec, const Longs& offsets, const Ints& rows,
                             const Ints& cols, const Ints& asked) {
    constexpr Index room = 12'000;
    const auto bounds = this->upload(offsets);
    const auto row = this->upload(rows), col = this->upload(cols), queries = this->upload(asked);
    const auto matrix = zs::csr(bounds.view(), col.view());
    const auto few = queries.view().slice(0, 0, 20);
    const TestBuffer<Index, Exec> row_out(room), col_out(room), ids(room), found(queries.size());
    const auto out = zs::coo(row_out.view(), col_out.view(), {400, 400});
    const zs::EdgeIds edge_ids{ids.view()};
    std::vector<Longs> results;
    const auto note = [&](Index count) {
      ASSERT_TRUE(count >= 0 && count <= room) << count;
      for (const auto* column : {&row_out, &col_out, &ids})
        results.push_back(head(column->download(), count));
    };
    zs::find_edges(exec, matrix, queries.view(), queries.view().reverse(0), found.view());
    results.push_back(found.download());
    const auto edges = zs::coo(row.view(), col.view().slice(0, 0, row.size()), {400, 400});
    zs::find_edges(exec, edges, queries.view(), queries.view().reverse(0), found.view());
    results.push_back(found.download());
    note(zs::subgraph(exec, matrix, few, out, edge_ids));
    note(zs::subgraph(exec, edges, queries.view(), out, edge_ids));
    note(zs::sample_neighbors(exec, matrix, queries.view(), 3, 1, out, edge_ids));
    note(zs::sample_neighbors(exec, matrix, few, 90, 1, out, edge_ids));
    if (rows.size() != cols.size()) return results;
    note(zs::subgraph(exec, matrix, queries.view(), out, edge_ids));
    note(zs::top_k(exec, matrix, col.view(), 4, out, edge_ids));
    return results;
  }

  const EdgeList list = Coalesced(random_edges(9000, 400, 400), random_floats(9000)).list;
  const Ints vertices = random_edges(1500, 400, 400, 4).rows;
};
ZIPSTRIDE_BACKEND_SUITE(Unchecked);

TYPED_TEST(Unchecked, GivesWhatACheckedCallGives) {
  const EdgeList& graph = this->list;
  const auto expected =
      this->answers(this->exec(), graph.offsets(), graph.rows, graph.cols, this->vertices);
  EXPECT_EQ(this->answers(this->exec().unchecked(), graph.offsets(), graph.rows, graph.cols,
                          this->vertices),
            expected);

  Ints longer = graph.cols;
  longer.insert(longer.end(), 100, -5);
  const auto with_tail =
      this->answers(this->exec().unchecked(), graph.offsets(), graph.rows, longer, this->vertices);
  EXPECT_EQ(with_tail, head(expected, static_cast<Index>(with_tail.size())));
  EXPECT_THROW(this->answers(this->exec(), graph.offsets(), graph.rows, longer, this->vertices),
               zs::InvalidArgument);
}

TYPED_TEST(Unchecked, BadDataTouchesNoOtherMemory) {
  std::mt19937_64 random(3);
  for (int spoilt = 1; spoilt < 16; ++spoilt) {
    const auto spoil = [&](auto values, int which) {
      for (auto& value : values) {
        const auto noise = static_cast<Index>(random()) >> (random() % 2 == 0 ? 0 : 50);
        if ((spoilt & which) != 0 && random() % 4 == 0)
          value = static_cast<std::decay_t<decltype(value)>>(noise);
      }
      return values;
    };
    const EdgeList& graph = this->list;
    // Rows that overlap can hold more entries than the output has room for.
    message_of<zs::InvalidArgument>([&] {
      const auto results =
          this->answers(this->exec().unchecked(), spoil(graph.offsets(), 1), spoil(graph.rows, 2),
                        spoil(graph.cols, 4), spoil(this->vertices, 8));
      for (const Index position : results[0])
        ASSERT_TRUE(position >= -1 && position < graph.size());
    });
  }
}

TYPED_TEST(Unchecked, CallsThatSortCheckAsEver) {
  const Uploaded<TypeParam> edges(random_edges(100, 400, 400));
  const auto too_small = zs::coo(edges.row.view(), edges.col.view(), {5, 5});
  EXPECT_THROW(zs::sort_coo(this->exec().unchecked(), too_small), zs::OutOfRange);
  EXPECT_THROW(zs::coalesce(this->exec().unchecked(), too_small), zs::OutOfRange);
}

}  // namespace
