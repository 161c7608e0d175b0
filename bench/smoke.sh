#!/bin/sh
# ferry-bench works on this backend. Results are checked here, and timings never are.
. "$top_srcdir/tests/support/tap.sh"
require_device

bench() {
    "$top_builddir/bench/ferry-bench" --quick --limit 300 --device "$FERRY_BACKEND" "$@"
}

has_line() {
    grep "^\"$FERRY_BACKEND:.*,\"$1\",.*,$2\$" "$scratch/results.csv"
}

every_row_is_right() {
    bench --peers --csv "$scratch/results.csv" || return 1
    for row in launch blocking jacobi; do
        has_line $row '\(checked\|skipped\)' || return 1
    done
    has_line jacobi checked
}

# The same kernels, but for one wrong weight in the sweep.
a_wrong_result_fails_its_row_alone() {
    mkdir -p "$scratch/source/examples" &&
        ln -s "$top_srcdir/bench" "$scratch/source/bench" &&
        sed 's/0\.25/0.24/' "$top_srcdir/examples/jacobi.fk" >"$scratch/source/examples/jacobi.fk" ||
        return 1
    bench --source "$scratch/source" --csv "$scratch/results.csv" jacobi launch mappings \
        2>"$scratch/errors"
    [ $? = 1 ] && grep 'wrong result' "$scratch/errors" && has_line jacobi FAILED &&
        ! has_line '\(launch\|mappings\)' FAILED
}

an_unknown_row_is_refused() {
    bench jacoby 2>"$scratch/errors"
    [ $? = 2 ] && grep 'no row "jacoby"' "$scratch/errors"
}

the_chart_keeps_losses_and_escapes_names() {
    cat >"$scratch/results.csv" <<'END'
device,model,row,case,against,unit,ferry,other,ratio,difference,spread,better,target,verdict
"cpu:0","A <b> ""c""","launch","","OpenMP","us",8,2,4,,0.1,"lower",0.5,MISSED
"cpu:0","A","omp-step","'--defer","LLVM OpenMP","us",1,2000,0.0005,,0.1,"lower",0.1,met
"cpu:0","A","growth","queues made","a tenth as many","us",10,1,10,,0.1,"lower",13,met
END
    python3 "$top_srcdir/bench/chart.py" "$scratch/results.csv" >"$scratch/chart.svg" &&
        grep -F 'A &lt;b&gt; "c"' "$scratch/chart.svg" &&
        grep -F 'text-anchor="end">0.25<' "$scratch/chart.svg" &&
        grep -F '>omp-step --defer against' "$scratch/chart.svg" &&
        [ "$(grep -c 'text-anchor="middle"' "$scratch/chart.svg")" -le 10 ] &&
        ! grep growth "$scratch/chart.svg"
}

# The rates 100 and 400 lie a quarter of the way up an axis of 200 pixels, and at its top.
the_chart_draws_rates_against_threads() {
    cat >"$scratch/results.csv" <<'END'
device,model,row,case,against,unit,ferry,other,ratio,difference,spread,better,target,verdict
"cuda:0","A","omp-tiny","16 threads","LLVM OpenMP","k/s",400,200,2,,0.1,"higher",2,met
"cuda:0","A","omp-tiny","1 thread","LLVM OpenMP","k/s",100,50,2,,0.1,"higher",3,MISSED
"cuda:0","A","omp-tiny","4 threads","LLVM OpenMP","k/s",200,100,2,,0.1,"higher",,peer
"cuda:0","A","omp-walk","16 threads","LLVM OpenMP","k/s",60,10,6,,0.1,"higher",6,met
END
    python3 "$top_srcdir/bench/chart.py" --threads "$scratch/results.csv" >"$scratch/chart.svg" &&
        grep -F 'points="38.0,234.0 143.0,184.0 248.0,84.0"' "$scratch/chart.svg" &&
        grep -F 'points="38.0,259.0 143.0,234.0 248.0,184.0"' "$scratch/chart.svg" &&
        ! grep omp-walk "$scratch/chart.svg"
}

check "every row computes the right result" every_row_is_right
check "a wrong result fails its row alone" a_wrong_result_fails_its_row_alone
check "an unknown row is refused" an_unknown_row_is_refused
if command -v python3 >/dev/null; then
    check "the chart keeps losses and escapes names" the_chart_keeps_losses_and_escapes_names
    check "the chart draws rates against threads" the_chart_draws_rates_against_threads
else
    skip "the chart keeps losses and escapes names" "no python3"
    skip "the chart draws rates against threads" "no python3"
fi
finish
