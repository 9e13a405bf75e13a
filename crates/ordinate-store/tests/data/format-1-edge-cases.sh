#!/bin/sh
# The commands with which release b8f594f wrote format-1-edge-cases/. Never run them with a later
# release. The figures and reports were then removed.
set -e
printf 'id,a,b,c\n1,5,0,1\n2,5,0,1\n3,5,0,1\n007,0,4,2\n8,0,4,2\n9,0,4,2\n' > exact.csv
printf 'id,g,one,code\n1,=x,k,01\n2,=x,k,01\n3,=x,k,\n007,y,k,2\n8,y,k,2.0\n9,y,k,2\n' > exact_env.csv
awk -F, -v OFS=, 'NR == 3 { $3 = "NA" } 1' ponds.csv > gaps.csv
awk -F, -v OFS=, 'NR == 1 { print $0, "local" } NR > 1 { print $0, 0 }
  END { print "far,0,0,0,0,0,0,0,0,0,0,9" }' ponds.csv > outlier.csv
table="ponds.csv --metadata ponds_env.csv"
quick="--try 2 --trymax 2 --no-report"
ordinate permanova exact.csv --metadata exact_env.csv --terms g+one --pairwise g -o infinite-f
ordinate dispersion exact.csv --metadata exact_env.csv --group g --pairwise -o constant-dispersion
ordinate nmds outlier.csv $quick -o degenerate
ordinate nmds $table --group depth $quick -o failed-tests
ordinate nmds gaps.csv --missing pairwise $quick -o missing-cells
ordinate envfit failed-tests --metadata ponds_env.csv --axes 2 --taxa -o envfit-joined
ordinate permanova $table --terms shade --plots farm -o plots
ordinate pcoa ponds.csv --toolong 0.8 -o step-across
ordinate cluster ponds_env.csv --distance gower --weight depth=2 --ordered shade=shaded,open -o gower
ordinate simper $table --group farm --permutations 9 -o many-contrasts
timeout --signal INT 0.012 ordinate nmds $table --group shade --try 1000000 --threads 1 --no-report \
  -o unfinished || true
