#include <zipstride/aggregate.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Aggregate : public BackendTest<Exec> {
 protected:
  static constexpr Index columns = 50;

  // Rows around the length of a group, a hub, and many that are empty or short.
  static Longs skewed_offsets() {
    std::mt19937 random(1);
    Longs offsets{0};
    for (const Index length : {0, 255, 256, 257, 3000, 1}) {
      offsets.push_back(offsets.back() + length);
      for (int i = 0; i < 60; ++i) offsets.push_back(offsets.back() + Index(random() % 7));
    }
    return offsets;
  }

  // Calls reduce(products) for each row and feature.
  template <class Reduce>
  std::vector<float> expected(const std::vector<float>& x, bool weighted,
                              const Reduce& reduce) const {
    const Index width = static_cast<Index>(x.size()) / columns;
    std::vector<float> result;
    for (Index cell = 0; cell < rows * width; ++cell) {
      std::vector<float> products;
      for (Index i = bounds[cell / width]; i < bounds[cell / width + 1]; ++i)
        products.push_back(x[sources[i] * width + cell % width] * (weighted ? factors[i] : 1));
      result.push_back(products.empty() ? 0 : reduce(products));
    }
    return result;
  }

  const Longs bounds = skewed_offsets();
  const Index rows = static_cast<Index>(bounds.size()) - 1;
  const Ints sources = random_edges(bounds.back(), 1, columns).cols;
  const std::vector<float> factors = random_floats(bounds.back(), 2);
};
ZIPSTRIDE_BACKEND_SUITE(Aggregate);

TYPED_TEST(Aggregate, FoldsRoundedProductsInTheDocumentedOrder) {
  using Floats = const std::vector<float>&;
  const auto offsets = this->upload(this->bounds);
  const auto cols = this->upload(this->sources);
  const auto weights = this->upload(this->factors);
  for (const Index width : {1, 3, 16, 84}) {
    SCOPED_TRACE(width);
    const std::vector<float> values = random_floats(this->columns * width);
    const auto x = this->upload(values), out = this->upload(random_floats(this->rows * width));
    const auto check = [&](const auto& reducer, const auto& reduce) {
      const auto in = x.view(this->columns, width), to = out.view(this->rows, width);
      zs::aggregate(this->exec(), zs::csr(offsets.view(), cols.view(), weights.view()), in, to,
                    reducer);
      EXPECT_EQ(out.download(), this->expected(values, true, reduce));
      zs::aggregate(this->exec(), zs::csr(offsets.view(), cols.view()), in, to, reducer);
      EXPECT_EQ(out.download(), this->expected(values, false, reduce));
    };
    check(zs::Sum{}, sum_in_groups<float>);
    check(zs::Mean{}, [](Floats v) { return sum_in_groups(v) / static_cast<float>(v.size()); });
    check(zs::Min{}, [](Floats v) { return *std::min_element(v.begin(), v.end()); });
    check(zs::AnyReducer{zs::Max{}},
          [](Floats v) { return *std::max_element(v.begin(), v.end()); });
  }
}

TYPED_TEST(Aggregate, ShortFloatsAddInFloat) {
  using Half = zs::AnyView<typename TypeParam::space>;
  constexpr std::uint16_t one = 0x3c00, three_thousand = 0x69dc;
  const zs::ElementType half{zs::ElementType::Kind::real, 2};
  const auto offsets = this->upload(Ints{0, 3000}), cols = this->upload(Ints(3000));
  const auto x = this->upload(std::vector<std::uint16_t>(4, one)), out = this->upload(x.download());
  zs::aggregate(this->exec(), zs::csr(offsets.view(), cols.view()),
                Half(static_cast<void*>(x.data()), half, {1, 4}, {8, 2}),
                Half(static_cast<void*>(out.data()), half, {1, 4}, {8, 2}));
  EXPECT_EQ(out.download(), std::vector<std::uint16_t>(4, three_thousand));
}

TYPED_TEST(Aggregate, RefusesBeforeAnyWriteUnlessUnchecked) {
  const auto offsets = this->upload(Ints{0, 1, 2}), cols = this->upload(Ints{1, 0, 9});
  const auto x = this->upload(Ints{5, 6}), out = this->upload(Ints{-1, -1});
  const auto run = [&](const TypeParam& exec, Index first, Index last, const auto& to) {
    zs::aggregate(exec, zs::csr(offsets.view(), cols.view().slice(0, first, last)), x.view(), to);
  };
  EXPECT_THROW(run(this->exec(), 1, 3, out.view()), zs::OutOfRange);
  EXPECT_THROW(run(this->exec(), 0, 1, out.view()), zs::InvalidArgument);
  EXPECT_THROW(run(this->exec(), 0, 2, x.view()), zs::InvalidArgument);
  EXPECT_THROW(run(this->exec(), 0, 2, out.view().slice(0, 0, 1)), zs::InvalidArgument);
  EXPECT_THROW(zs::aggregate(this->exec(), zs::csr(offsets.view(), x.view(), x.view()), x.view(),
                             out.view()),
               zs::InvalidArgument);
  EXPECT_EQ(out.download(), (Ints{-1, -1}));
  run(this->exec().unchecked(), 1, 3, out.view());  // The sanitizers would see a stray read.
  run(this->exec().unchecked(), 0, 3, out.view());
  EXPECT_EQ(out.download(), (Ints{6, 5}));
}

}  // namespace
