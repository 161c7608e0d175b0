#!/bin/sh
# ferry.h under each C++ compiler that is installed, with strict warnings.
. "$top_srcdir/tests/examples/common.sh"
export FERRY_BACKEND=cpu

compile() {
    "$compiler" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wundef \
        -Wcast-qual -Wdouble-promotion -Werror -I"$top_srcdir/include" "$@"
}

builds_and_runs() {
    compile -std=c++17 -O1 "$top_srcdir/tests/bindings/cplusplus.cpp" -o "$scratch/program" \
        -L"$top_builddir/.libs" -Wl,-rpath,"$top_builddir/.libs" -lferry && "$scratch/program"
}

# refuses STANDARD EXPRESSION WORDS
refuses() {
    printf '#include <ferry.h>\nstruct s { int i; };\nstruct v { virtual ~v(); };\nauto x = %s;\n' \
        "$2" >"$scratch/wrong.cpp"
    fails_with 1 "$3" compile -std="$1" -fsyntax-only "$scratch/wrong.cpp"
}

# An output that is not yet set, and an empty span at an array's end, are both right.
takes_unset_outputs() {
    echo '#include <ferry.h>
        int main(void)
        {
            double sum, y[4];
            return (int)FERRY_LAUNCH(FERRY_SYNC, NULL, ferry_range1(0, 4), &sum, FERRY_ARRAY(y, 4),
                                     FERRY_ARRAY(y + 4, 0));
        }' >"$scratch/unset"
    for level in -O0 -O2; do
        compile -x c -std=c11 $level -c "$scratch/unset" -o "$scratch/unset.o" &&
            compile -x c++ -std=c++17 $level -c "$scratch/unset" -o "$scratch/unset.o" || return 1
    done
}

for compiler in g++ clang++; do
    if ! command -v "$compiler" >/dev/null; then
        skip "$compiler" "not installed"
        continue
    fi
    if built_with -fsanitize; then
        skip "$compiler builds a C++17 program that passes" "the library needs a sanitizer's runtime"
    else
        check "$compiler builds a C++17 program that passes" builds_and_runs
    fi
    check "$compiler takes it as C++20" \
        compile -std=c++20 -fsyntax-only "$top_srcdir/tests/bindings/cplusplus.cpp"
    check "$compiler does not warn of unset outputs, in C or C++" takes_unset_outputs
    check "$compiler names the standard that is needed" refuses c++14 0 "needs C++17"
    check "$compiler refuses a bare struct" refuses c++17 "FERRY_ARG(s{})" "in FERRY_VALUE"
    check "$compiler refuses a class with virtual functions" \
        refuses c++17 "FERRY_VALUE(v{})" "plain struct"
done
finish
