//! The publications that a methods paragraph may cite. Each constant is the citation in the text.

macro_rules! declare_references {
    ($($name:ident = $citation:literal, $entry:literal;)*) => {
        $(pub const $name: &str = $citation;)*
        /// Each citation with its entry in a list of references, in alphabetical order.
        const REFERENCES: &[(&str, &str)] = &[$(($name, $entry)),*];
    };
}

declare_references! {
    AITCHISON_1986 = "Aitchison 1986",
        "Aitchison, J. (1986). The Statistical Analysis of Compositional Data. Chapman & Hall.";
    ANDERSON_2001 = "Anderson 2001",
        "Anderson, M. J. (2001). A new method for non-parametric multivariate analysis of variance. \
         Austral Ecology 26, 32–46.";
    ANDERSON_2006 = "Anderson 2006",
        "Anderson, M. J. (2006). Distance-based tests for homogeneity of multivariate dispersions. \
         Biometrics 62, 245–253.";
    ANDERSON_ET_AL_2006 = "Anderson et al. 2006",
        "Anderson, M. J., Ellingsen, K. E. & McArdle, B. H. (2006). Multivariate dispersion as a \
         measure of beta diversity. Ecology Letters 9, 683–693.";
    ANDERSON_TER_BRAAK_2003 = "Anderson & ter Braak 2003",
        "Anderson, M. J. & ter Braak, C. J. F. (2003). Permutation tests for multi-factorial analysis \
         of variance. Journal of Statistical Computation and Simulation 73, 85–113.";
    BENJAMINI_HOCHBERG_1995 = "Benjamini & Hochberg 1995",
        "Benjamini, Y. & Hochberg, Y. (1995). Controlling the false discovery rate: a practical and \
         powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, 289–300.";
    BLANCHET_2008 = "Blanchet et al. 2008",
        "Blanchet, F. G., Legendre, P. & Borcard, D. (2008). Forward selection of explanatory \
         variables. Ecology 89, 2623–2632.";
    BORCARD_1992 = "Borcard et al. 1992",
        "Borcard, D., Legendre, P. & Drapeau, P. (1992). Partialling out the spatial component of \
         ecological variation. Ecology 73, 1045–1055.";
    BRAY_CURTIS_1957 = "Bray & Curtis 1957",
        "Bray, J. R. & Curtis, J. T. (1957). An ordination of the upland forest communities of \
         southern Wisconsin. Ecological Monographs 27, 325–349.";
    CHAO_1987 = "Chao 1987",
        "Chao, A. (1987). Estimating the population size for capture-recapture data with unequal \
         catchability. Biometrics 43, 783–791.";
    CHEN_2012 = "Chen et al. 2012",
        "Chen, J., Bittinger, K., Charlson, E. S., Hoffmann, C., Lewis, J., Wu, G. D., Collman, R. G., \
         Bushman, F. D. & Li, H. (2012). Associating microbiome composition with environmental \
         covariates using generalized UniFrac distances. Bioinformatics 28, 2106–2113.";
    CLARKE_1993 = "Clarke 1993",
        "Clarke, K. R. (1993). Non-parametric multivariate analyses of changes in community \
         structure. Australian Journal of Ecology 18, 117–143.";
    CLARKE_AINSWORTH_1993 = "Clarke & Ainsworth 1993",
        "Clarke, K. R. & Ainsworth, M. (1993). A method of linking multivariate community structure \
         to environmental variables. Marine Ecology Progress Series 92, 205–219.";
    DE_ATH_1999 = "De'ath 1999",
        "De'ath, G. (1999). Extended dissimilarity: a method of robust estimation of ecological \
         distances from high beta diversity data. Plant Ecology 144, 191–199.";
    DE_CACERES_LEGENDRE_2009 = "De Cáceres & Legendre 2009",
        "De Cáceres, M. & Legendre, P. (2009). Associations between species and groups of sites: \
         indices and statistical inference. Ecology 90, 3566–3574.";
    DE_CACERES_2010 = "De Cáceres et al. 2010",
        "De Cáceres, M., Legendre, P. & Moretti, M. (2010). Improving indicator species analysis by \
         combining groups of sites. Oikos 119, 1674–1684.";
    DUFRENE_LEGENDRE_1997 = "Dufrêne & Legendre 1997",
        "Dufrêne, M. & Legendre, P. (1997). Species assemblages and indicator species: the need for \
         a flexible asymmetrical approach. Ecological Monographs 67, 345–366.";
    FAITH_1992 = "Faith 1992",
        "Faith, D. P. (1992). Conservation evaluation and phylogenetic diversity. Biological \
         Conservation 61, 1–10.";
    FAITH_1987 = "Faith et al. 1987",
        "Faith, D. P., Minchin, P. R. & Belbin, L. (1987). Compositional dissimilarity as a robust \
         measure of ecological distance. Vegetatio 69, 57–68.";
    FREEDMAN_LANE_1983 = "Freedman & Lane 1983",
        "Freedman, D. & Lane, D. (1983). A nonstochastic interpretation of reported significance \
         levels. Journal of Business & Economic Statistics 1, 292–298.";
    GOWER_1966 = "Gower 1966",
        "Gower, J. C. (1966). Some distance properties of latent root and vector methods used in \
         multivariate analysis. Biometrika 53, 325–338.";
    GOWER_1971 = "Gower 1971",
        "Gower, J. C. (1971). A general coefficient of similarity and some of its properties. \
         Biometrics 27, 857–871.";
    HOLM_1979 = "Holm 1979",
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian \
         Journal of Statistics 6, 65–70.";
    HURLBERT_1971 = "Hurlbert 1971",
        "Hurlbert, S. H. (1971). The nonconcept of species diversity: a critique and alternative \
         parameters. Ecology 52, 577–586.";
    KRUSKAL_1964 = "Kruskal 1964",
        "Kruskal, J. B. (1964). Nonmetric multidimensional scaling: a numerical method. \
         Psychometrika 29, 115–129.";
    LEGENDRE_ANDERSON_1999 = "Legendre & Anderson 1999",
        "Legendre, P. & Anderson, M. J. (1999). Distance-based redundancy analysis: testing \
         multispecies responses in multifactorial ecological experiments. Ecological Monographs 69, 1–24.";
    LEGENDRE_GALLAGHER_2001 = "Legendre & Gallagher 2001",
        "Legendre, P. & Gallagher, E. D. (2001). Ecologically meaningful transformations for \
         ordination of species data. Oecologia 129, 271–280.";
    LEGENDRE_2012 = "Legendre & Legendre 2012",
        "Legendre, P. & Legendre, L. (2012). Numerical Ecology, 3rd English edition. Elsevier.";
    LEGENDRE_2011 = "Legendre et al. 2011",
        "Legendre, P., Oksanen, J. & ter Braak, C. J. F. (2011). Testing the significance of \
         canonical axes in redundancy analysis. Methods in Ecology and Evolution 2, 269–277.";
    LOZUPONE_KNIGHT_2005 = "Lozupone & Knight 2005",
        "Lozupone, C. & Knight, R. (2005). UniFrac: a new phylogenetic method for comparing microbial \
         communities. Applied and Environmental Microbiology 71, 8228–8235.";
    LOZUPONE_2007 = "Lozupone et al. 2007",
        "Lozupone, C. A., Hamady, M., Kelley, S. T. & Knight, R. (2007). Quantitative and qualitative β \
         diversity measures lead to different insights into factors that structure microbial \
         communities. Applied and Environmental Microbiology 73, 1576–1585.";
    MANTEL_1967 = "Mantel 1967",
        "Mantel, N. (1967). The detection of disease clustering and a generalized regression \
         approach. Cancer Research 27, 209–220.";
    MARTINO_2019 = "Martino et al. 2019",
        "Martino, C., Morton, J. T., Marotz, C. A., Thompson, L. R., Tripathi, A., Knight, R. & \
         Zengler, K. (2019). A novel sparse compositional technique reveals microbial perturbations. \
         mSystems 4(1).";
    MCARDLE_ANDERSON_2001 = "McArdle & Anderson 2001",
        "McArdle, B. H. & Anderson, M. J. (2001). Fitting multivariate models to community data: a \
         comment on distance-based redundancy analysis. Ecology 82, 290–297.";
    MIELKE_BERRY_2001 = "Mielke & Berry 2001",
        "Mielke, P. W. & Berry, K. J. (2001). Permutation Methods: A Distance Function Approach. Springer.";
    MURTAGH_LEGENDRE_2014 = "Murtagh & Legendre 2014",
        "Murtagh, F. & Legendre, P. (2014). Ward's hierarchical agglomerative clustering method: which \
         algorithms implement Ward's criterion? Journal of Classification 31, 274–295.";
    PERES_NETO_JACKSON_2001 = "Peres-Neto & Jackson 2001",
        "Peres-Neto, P. R. & Jackson, D. A. (2001). How well do multivariate data sets match? The \
         advantages of a Procrustean superimposition approach over the Mantel test. Oecologia 129, 169–178.";
    PIELOU_1966 = "Pielou 1966",
        "Pielou, E. C. (1966). The measurement of diversity in different types of biological \
         collections. Journal of Theoretical Biology 13, 131–144.";
    PERES_NETO_2006 = "Peres-Neto et al. 2006",
        "Peres-Neto, P. R., Legendre, P., Dray, S. & Borcard, D. (2006). Variation partitioning of \
         species data matrices: estimation and comparison of fractions. Ecology 87, 2614–2625.";
    ROUSSEEUW_1987 = "Rousseeuw 1987",
        "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of \
         cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65.";
    SAMMON_1969 = "Sammon 1969",
        "Sammon, J. W. (1969). A nonlinear mapping for data structure analysis. IEEE Transactions on \
         Computers C-18, 401–409.";
    SCHLOSS_2024 = "Schloss 2024",
        "Schloss, P. D. (2024). Rarefaction is currently the best approach to control for uneven \
         sequencing effort in amplicon sequence analyses. mSphere 9(2).";
    SIBSON_1972 = "Sibson 1972",
        "Sibson, R. (1972). Order invariant methods for data analysis. Journal of the Royal \
         Statistical Society B 34, 311–349.";
    SIMPSON_1949 = "Simpson 1949",
        "Simpson, E. H. (1949). Measurement of diversity. Nature 163, 688.";
    STIER_2013 = "Stier et al. 2013",
        "Stier, A. C., Geange, S. W., Hanson, K. M. & Bolker, B. M. (2013). Predator density and \
         timing of arrival affect reef fish community assembly. Ecology 94, 1057–1068.";
    TER_BRAAK_1986 = "ter Braak 1986",
        "ter Braak, C. J. F. (1986). Canonical correspondence analysis: a new eigenvector technique \
         for multivariate direct gradient analysis. Ecology 67, 1167–1179.";
    TER_BRAAK_TE_BEEST_2022 = "ter Braak & te Beest 2022",
        "ter Braak, C. J. F. & te Beest, D. E. (2022). Testing environmental effects on taxonomic \
         composition with canonical correspondence analysis: alternative permutation tests are not \
         equal. Environmental and Ecological Statistics 29, 849–868.";
}

/// Returns the entries of the publications that `text` cites, in alphabetical order.
pub fn find_cited(text: &str) -> Vec<&'static str> {
    let cited = REFERENCES.iter().filter(|(citation, _)| text.contains(citation));
    cited.map(|&(_, entry)| entry).collect()
}
