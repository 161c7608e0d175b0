#!/bin/sh
# cg's Matrix Market reader: the forms that it takes, and the line that it names when it refuses.
. "$top_srcdir/tests/examples/common.sh"
export FERRY_BACKEND=cpu
cg=$top_builddir/tests/bindings/cg-alone
file=$scratch/a.mtx

# Files are given as printf formats, so that line ends show.
write() {
    # shellcheck disable=SC2059
    printf "$1" >"$file"
}

# reads ENTRIES NORM FORMAT
reads() {
    write "$3"
    prints "^entries: $1$" "$cg" "$file" && has "^.b.: $2"
}

# refuses LINE WORDS FORMAT
refuses() {
    write "$3"
    fails_with 2 "$2" timeout 20 "$cg" "$file" && grep -Fq "a.mtx:$1: " "$scratch/error"
}

banner='%%%%MatrixMarket matrix coordinate'
general="$banner real general\n"
symmetric="$banner real symmetric\n"

# Each of these is [4 -1; -1 5], so b = (3, 4) and its norm is 5.
same() {
    check "it reads $1" reads 4 '5\.0000000000e\+00' "$2"
}
same "a general file" "${general}2 2 4\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n"
same "a lower triangle" "${symmetric}2 2 3\n1 1 4.0\n2 1 -1.\n2 2 .5e1\n"
same "an upper triangle in any order" "${symmetric}2 2 3\n2 2 5\n1 2 -1\n1 1 +4\n"
same "integers" "$banner integer symmetric\n2 2 3\n1 1 4\n2 1 -1\n2 2 5\n"
same "any letter case" '%%%%MATRIXMARKET Matrix COORDINATE Real Symmetric\n2 2 3\n1 1 4E0\n2 1 -1\n2 2 5\n'
same "CRLF and a byte-order mark" "\357\273\277$banner real symmetric\r\n2 2 3\r\n1 1 4\r\n2 1 -1\r\n2 2 5\r\n"
same "CR and no last line end" "$banner real symmetric\r2 2 3\r1 1 4\r2 1 -1\r2 2 5"
same "blank lines, indenting and comments" \
    "\n  $symmetric %% one\n\n\t2\t2  3 \n 1 1 4 %% two\n \n%% three\n2 1 -1\n2 2 5\n\n\n"
same "a long comment" "$symmetric%%%02000d\n2 2 3\n1 1 4\n2 1 -1\n2 2 5\n"
same "Fortran's exponents" "${symmetric}2 2 3\n1 1 0.4D+01\n2 1 -1d0\n2 2 5\n"
same "repeated entries as their sum" "${symmetric}2 2 5\n1 1 1\n2 1 -1\n1 1 3\n2 2 2\n2 2 3\n"
check "it reads a pattern as ones" reads 4 '2\.8284271247e\+00' \
    "$banner pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n"

bad() {
    name=$1
    shift
    check "it refuses $name" refuses "$@"
}
bad "an empty file" 1 "empty" ""
bad "a file with no banner" 1 "starts with" "2 2 2\n1 1 1\n2 2 1\n"
bad "a compressed file" 1 "unpack" '\037\213\010\000'
bad "a dense file" 1 '"array"' '%%%%MatrixMarket matrix array real general\n1 1\n1\n'
bad "a complex matrix" 1 '"complex"' "$banner complex general\n1 1 1\n1 1 1 0\n"
bad "a skew-symmetric matrix" 1 '"skew-symmetric"' "$banner real skew-symmetric\n"
bad "a file cut before its size" 2 "cut off" "$general%% comment\n"
bad "a matrix that is not square" 3 "2 by 3" "$general\n2 3 2\n"
bad "an absurd order" 2 "out of range" "${general}99999999999999999999 99999999999999999999 1\n"
bad "a negative order" 2 "out of range" "$general-2 -2 2\n"
bad "an absurd count" 2 "out of range" "${general}2 2 9000000000000\n"
bad "a huge order with few entries" 2 "diagonal" "${general}2000000000 2000000000 1\n1 1 1\n"
bad "a huge promise" 3 "after 1 of" "${general}2000000000 2000000000 90000000000\n1 1 1\n"
bad "a file cut between entries" 3 "after 1 of its 2" "${general}2 2 2\r\n1 1 1\r\n"
bad "a file cut inside an entry" 4 "cut off" "${general}2 2 2\n1 1 1\n2 2"
bad "more entries than promised" 4 "goes on" "${general}1 1 1\n1 1 1\n1 1 1\n"
bad "a row past the end" 4 "row 3 is out of range" "${general}2 2 2\n1 1 1\n3 2 1\n"
bad "a column counted from 0" 3 "column 0 is out of range" "${general}2 2 2\n1 0 1\n2 2 1\n"
bad "a fractional index" 3 '"1.5"' "${general}2 2 2\n1.5 1 1\n2 2 1\n"
bad "a no-break space" 3 "no-break" "${general}1 1 1\n1\302\2401 1\n"
bad "a decimal comma" 3 '"1,5"' "${general}1 1 1\n1 1 1,5\n"
bad "a value that is not finite" 3 '"nan"' "${general}1 1 1\n1 1 nan\n"
bad "a fourth number" 3 "must hold" "${general}1 1 1\n1 1 1 0\n"
bad "both triangles of a symmetric file" 5 "both" "${symmetric}2 2 4\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n"
bad "an endless line" 2 "longer than" "${general}1%02000d\n"

write "${general}2 2 2\n1 1 1\n2 1 1\n"
check "a missing diagonal is named" fails_with 2 "diagonal of row 2" "$cg" "$file"
write "${symmetric}2 2 3\n1 1 1\n2 1 -1\n2 2 1\n"
check "a singular matrix is a failure" fails_with 1 "positive definite" "$cg" "$file"
check "a missing file is named" fails_with 2 "none.mtx: No such file" "$cg" "$scratch/none.mtx"
check "a folder is refused" fails_with 2 "directory" "$cg" "$scratch"
check "an absurd side is refused" fails_with 2 "from 1 to 1290" "$cg" 100000
check "a side past one rank's reach is refused" fails_with 2 "smaller side" "$cg" 1000
check "a second argument is refused" fails_with 2 "usage: " "$cg" 4 4
finish
