#include "module.hpp"

#include <sys/mman.h>

#include <memory>

#include "../../include/detail/data/overlap.hpp"
#include "../../include/detail/nd/copy_jobs.hpp"
#include "../../include/zipstride/version.hpp"

namespace zipstride::detail::python {
namespace {

nb::tuple shape_of(const Argument& array) {
  nb::list extents;
  for (const Index extent : array.extents) extents.append(extent);
  return nb::tuple(extents);
}

// For a dense array that has not been touched. Faulting it in 4 KiB at a time would cost as much as
// sorting it.
void ask_for_huge_pages(const Argument& array) {
  constexpr std::size_t page = HostResource::huge_page;
  void* first = array.data;
  auto bytes = static_cast<std::size_t>(product(array.extents) * array.type.bytes);
  if (array.device != host || bytes < 2 * page) return;
  std::align(page, page, first, bytes);
  ::madvise(first, bytes / page * page, MADV_HUGEPAGE);  // Only a hint, so failure is no error.
}

void copy(const Executor& executor, const Argument& from, const Argument& to) {
  executor.run([&](const auto& exec) {
    run_job(exec, "copy", nd::CopyJob{strided_of(from.on(exec)), strided_of(to.on(exec))});
  });
}

// The library checks this too, but does not know the arguments' names.
void require_separate(const Executor& executor, const Arguments& read, const Arguments& written) {
  Operands inputs, outputs;
  for (const Argument* array : read)
    inputs.emplace_back(array->name.c_str(), strided_of(array->on(Host{})));
  for (const Argument* array : written)
    outputs.emplace_back(array->name.c_str(), strided_of(array->on(Host{})));
  require_operands(executor.call(), inputs, outputs);
}

void bind_types(nb::module_& module) {
  nb::class_<Argument>(module, "Argument")
      .def(nb::init<nb::object, nb::handle, std::string, std::optional<int>, char>(),
           nb::arg("array"), nb::arg("exported"), nb::arg("name"), nb::arg("device") = nb::none(),
           nb::arg("bytes_of") = ' ')
      .def_ro("owner", &Argument::owner, nb::sig("def owner(self) -> typing.Any"))
      .def_ro("name", &Argument::name)
      .def_ro("device", &Argument::device)
      .def_prop_ro(
          "dtype", [](const Argument& a) { return nb::getattr(a.owner, "dtype", nb::none()); },
          nb::sig("def dtype(self) -> typing.Any"))
      .def_prop_ro("shape", shape_of, nb::sig("def shape(self) -> tuple[int, ...]"))
      .def_prop_ro("largest", &Argument::largest)
      .def_prop_ro("holds_bools",
                   [](const Argument& a) { return a.holds(ElementType::Kind::boolean); })
      .def("__len__", &Argument::length)
      .def("select", &Argument::select)
      .def("first", &Argument::first)
      .def("ask_for_huge_pages", ask_for_huge_pages);

  nb::class_<Executor>(module, "Executor")
      .def(nb::init<std::string, int, std::uintptr_t, int, std::optional<std::size_t>,
                    std::optional<nb::object>>())
      .def_rw("may_queue", &Executor::may_queue);

  nb::enum_<Reducer>(module, "Reducer")
      .value("sum", Reducer::sum)
      .value("prod", Reducer::prod)
      .value("min", Reducer::min)
      .value("max", Reducer::max)
      .value("mean", Reducer::mean)
      .value("first", Reducer::first)
      .value("last", Reducer::last)
      .value("argmin", Reducer::argmin)
      .value("argmax", Reducer::argmax)
      .value("wrapping_sum", Reducer::wrapping_sum)
      .value("wrapping_prod", Reducer::wrapping_prod);
}

void bind_all(nb::module_& module) {
  module.attr("version") =
      concat(ZIPSTRIDE_VERSION_MAJOR, '.', ZIPSTRIDE_VERSION_MINOR, '.', ZIPSTRIDE_VERSION_PATCH);
#if defined(ZIPSTRIDE_WITH_CUDA)
  module.attr("built_with_cuda") = true;
#else
  module.attr("built_with_cuda") = false;
#endif
  module.attr("HOST") = host;
  bind_types(module);
  module.def("copy", copy);
  module.def("require_separate", require_separate);
  // An export can be taken only once, so this is a second one. A copy would lie elsewhere.
  module.def("is_writable", [](const Argument& array, nb::handle exported) {
    nb::ndarray<> writable;
    return nb::try_cast(exported, writable, /*convert=*/false) &&
           (writable.size() == 0 || writable.data() == array.memory.data());
  });
  bind_sorting(module);
  bind_graphs(module);
  bind_edge_sets(module);
  bind_reducing(module);
  bind_prepared(module);
}

}  // namespace
}  // namespace zipstride::detail::python

NB_MODULE(_core, module) { zipstride::detail::python::bind_all(module); }
