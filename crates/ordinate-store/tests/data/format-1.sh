#!/bin/sh
# The commands with which release b8f594f wrote format-1/. Never run them with a later release.
set -e
table="ponds.csv --metadata ponds_env.csv"
ordinate nmds $table --group shade --exclude P02 --no-report -o nmds-group
ordinate scree $table -k 2 --randomisations 9 -o scree
ordinate describe $table -o describe
ordinate dist ponds.csv -o distances.csv
ordinate describe distances.csv -o describe-distances
ordinate pcoa $table --group shade -o pcoa
ordinate pcoa distances.csv --correction lingoes -o pcoa-distances
ordinate pca $table --transform hellinger -o pca
ordinate cluster $table -k 3 -o cluster
ordinate cluster ponds_env.csv --distance gower -o cluster-mixed
ordinate permanova $table --terms depth+shade --pairwise -o permanova
ordinate dispersion $table --group shade --pairwise -o dispersion
ordinate anosim $table --group shade -o anosim
ordinate mrpp $table --group shade -o mrpp
ordinate simper $table --group shade -o simper
ordinate mantel $table --variables depth -o mantel
ordinate procrustes pcoa pca -o procrustes
ordinate envfit nmds-group --variables depth,shade -o envfit
ordinate rotate nmds-group --by depth -o rotate
ordinate project nmds-group ponds.csv -o project
