#!/usr/bin/env bash
# Builds and runs one of the projects here, in a temporary folder.
#
#   build.sh WAY BUILD_DIR KEEP_DIR
#
# CXX, CCCL_DIR and, with CUDA, CUDACXX name the toolchain. Programs that need a GPU go to KEEP_DIR.
set -euo pipefail
way=$1 build=$2 keep=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here"/. "$work"
cd "$work"
mkdir zipstride
cp -r "$here"/../../{CMakeLists.txt,LICENSE,cmake,include,src} zipstride

fail() { echo "$*" >&2; exit 1; }

make_project() {
  cmake -S "$1" -B out -G Ninja "-DCCCL_DIR=$CCCL_DIR" "${@:2}"
  cmake --build out --parallel 1
}

use_package() {
  ! grep -rlF -e "$build" -e "${here%/tests/*}" "$1"/lib*/cmake || fail "a path is baked in"
  make_project installed "-DCMAKE_PREFIX_PATH=$1" "-DWITH_CUDA=${CUDACXX:+ON}" "${@:2}"
  out/precompiled
  printf '2 1\n1 2\n' | "$1/bin/zipstride" sort - --backend host | diff - <(printf '1 2\n2 1\n')
}

# As a subproject we may need none of these.
without=(-DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,CLI11,ZLIB,MPI}=ON --no-warn-unused-cli)

case $way in
  moved_prefix)
    cmake --install "$build" --prefix "$work/first" >/dev/null
    mv first moved
    use_package "$work/moved" -DWITH_HEADER_ONLY=ON
    out/header_only
    if [[ -n ${CUDACXX:-} ]]; then cp out/cuda_without_nvcc "$keep"; fi
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B packed >/dev/null
    mkdir unpacked
    tar -xf packed/zipstride-*.tar.gz -C unpacked --strip-components 1
    use_package "$work/unpacked" -DWITH_CUDA=OFF
    ;;
  add_subdirectory)
    make_project subproject "${without[@]}"
    out/header_only
    [[ -z $(find out -name 'libzipstride*') ]] || fail "a library that nobody links was built"
    cmake --install out --prefix "$work/prefix"
    [[ ! -e prefix ]] || fail "the subproject installs files"
    ;;
  fetch_content)
    git -C zipstride init --quiet --initial-branch main
    git -C zipstride add .
    git -C zipstride -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
      commit --quiet --message test
    make_project subproject "${without[@]}" "-DURL=file://$work/zipstride"
    out/header_only
    ;;
  plain_include)
    # The toolkit keeps CCCL in include/cccl from CUDA 13 on, and before that in include.
    root=$(realpath "$CCCL_DIR/../../..")
    compile=("$CXX" -std=c++17 -Izipstride/include -isystem "$root/include/cccl"
             -isystem "$root/include" -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
    "${compile[@]}" host.cpp -o plain
    ./plain
    sort_code() {
      "${compile[@]}" -M "zipstride/include/zipstride/$1.hpp" | grep -E 'sort[._/]'
    }
    sort_code sort >/dev/null || fail "the search for sort code finds none in sort.hpp"
    for header in array fixed_array view fortran_view pair; do
      ! sort_code $header || fail "$header.hpp pulls in sort code"
    done
    ;;
  two_copies)
    make_project two_copies "${without[@]}"
    cp out/load out/sm75.so out/sm90.so "$keep"
    ;;
  *) fail "build.sh: there is no way called '$way'" ;;
esac
