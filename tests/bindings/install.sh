#!/bin/sh
# usage: tests/bindings/install.sh [BUILD-FOLDER]
#
# Installs Ferry from the tarball that a configured build folder makes, and from a clone of the last
# commit. With each source and build tree deleted, it builds and runs a user's C, C++ and Fortran
# programs: with pkg-config, and then with CMake once the installation has been moved.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "${1:-$source/build}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS LD_LIBRARY_PATH FERRY_DEVICE
export FERRY_BACKEND=cpu FERRY_CACHE_DIR="$work/cache"

# Installs $1/source in $1/prefix. To save time it neither optimises nor builds the examples.
install_and_delete() {
    mkdir "$1/build"
    cd "$1/build"
    ../source/configure -q --prefix="$1/prefix" --disable-dependency-tracking CFLAGS=-O0 FCFLAGS=-O0
    make -s -j2 install noinst_PROGRAMS=
    cd "$1"
    rm -rf source build
}

# prints TEXT PROGRAM...
prints() {
    expected=$1
    shift
    for program; do
        printed=$("./$program")
        [ "$printed" = "$expected" ] || { echo "$program printed '$printed', not '$expected'"; exit 1; }
    done
}

# shellcheck disable=SC2046,SC2086
use_installation() {
    cp -R "$source/tests/bindings/user" "$1/user"
    chmod -R u+w "$1/user"
    cd "$1/user"
    cp main.in main.c
    cp main.in main.cpp
    if readelf -d "$1/prefix/lib/libferry.so" | grep -E 'NEEDED.*(fortran|mpi|stdc|cuda|OpenCL)'; then
        echo "libferry must not link that"
        exit 1
    fi

    export PKG_CONFIG_PATH="$1/prefix/lib/pkgconfig"
    rpath=-Wl,-rpath,$(pkg-config --variable=libdir ferry)
    "$(pkg-config --variable=ferry ferry)" embed -o scale.fk.h scale.fk
    ${CC:-cc} main.c -o from_c $(pkg-config --cflags --libs ferry) "$rpath"
    ${CXX:-c++} -std=c++17 main.cpp -o from_cpp $(pkg-config --cflags --libs ferry) "$rpath"
    ${FC:-gfortran} main.f90 -o from_fortran $(pkg-config --cflags --libs ferry-fortran) "$rpath"
    prints "3 6" from_c from_cpp from_fortran
    rm scale.fk.h

    mv "$1/prefix" "$1/moved prefix"
    cmake -S . -B out -DCMAKE_PREFIX_PATH="$1/moved prefix"
    cmake --build out
    prints "3 6" out/from_c out/from_cpp out/from_fortran
    echo "#define FACTOR 5" >factor.h
    cmake --build out --target from_c
    prints "5 10" out/from_c
}

from_tarball() {
    make -s -C "$build" dist-gzip distdir=ferry-install-test
    mv "$build/ferry-install-test.tar.gz" "$1"
    mkdir "$1/source"
    tar -xzf "$1/ferry-install-test.tar.gz" -C "$1/source" --strip-components=1
}

from_clone() {
    git clone -q --depth 1 "file://$source" "$1/source"
    autoreconf -i "$1/source"
}

# The two routes run side by side, and a log shows only if its route fails.
routes=
for route in tarball clone; do
    mkdir "$work/$route"
    (
        "from_$route" "$work/$route"
        install_and_delete "$work/$route"
        use_installation "$work/$route"
    ) >"$work/$route.log" 2>&1 &
    routes="$routes $route:$!"
done

status=0
for route in $routes; do
    if wait "${route#*:}"; then
        echo "ok: from a ${route%:*}, C, C++ and Fortran build with pkg-config and with CMake"
    else
        cat "$work/${route%:*}.log"
        echo "FAILED: the installation from a ${route%:*}"
        status=1
    fi
done
exit "$status"
