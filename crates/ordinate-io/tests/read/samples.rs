//! `tests/samples` holds one invented table and one matrix in every format. The BIOM files were
//! written by biom-format, and the workbooks by openpyxl, xlwt and odfpy. They also seed the fuzzer.

use std::fs;

use super::*;

fn load_samples(directory: &str) -> Vec<(String, Vec<u8>)> {
    let paths =
        fs::read_dir(format!("tests/samples/{directory}")).unwrap().map(|e| e.unwrap().path());
    let files: Vec<_> =
        paths.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect();
    assert!(files.len() > 10);
    files
}

/// Each file, and each file of text as other systems would have saved it.
fn for_each_encoding(directory: &str, check: impl Fn(&str, Result<Input, ReadError>)) {
    for (name, bytes) in load_samples(directory) {
        let mut forms = vec![compress_gzip(&bytes), bytes.clone()];
        if let Ok(text) = String::from_utf8(bytes) {
            let text = text.trim_start_matches('\u{feff}');
            let utf16 =
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            let ends = ["\r\n", "\r", "\r\r\n"].map(|end| text.replace('\n', end));
            let margins = [format!("\n{text}\n\n"), text.trim_end_matches('\n').into()];
            forms.extend(ends.into_iter().chain(margins).map(String::into_bytes).chain([utf16]));
        }
        for (form, bytes) in forms.into_iter().enumerate() {
            let name = format!("{name}, form {form}");
            check(&name, read_named(&name, bytes, ""));
        }
    }
}

#[test]
fn every_format_gives_the_same_table() {
    for_each_encoding("table", |name, input| {
        let table = unwrap_table(input);
        assert_eq!(table.sample_ids(), ["A", "B", "C", "D", "E", "F"], "{name}");
        assert_eq!(table.taxa().len(), 4, "{name}");
        let amounts = |taxon: &str| {
            let j = table.taxa().iter().position(|found| found == taxon).expect(name);
            [0, 1, 2, 3, 4, 5].map(|i| table.get(i, j))
        };
        let expected =
            [[3, 0, 7, 2, 0, 1], [0, 5, 1, 2, 0, 8], [1, 2, 0, 9, 6, 0], [12, 0, 4, 0, 1, 3]];
        let found = ["Carex", "Juncus", "Poa", "Salix"].map(amounts);
        assert_eq!(found, expected.map(|taxon| taxon.map(f64::from)), "{name}");
    });
}

#[test]
fn every_format_gives_the_same_distances() {
    let expected = Triangle::from_fn(5, |i, j| (10 * i + j) as f64 / 100.0);
    for_each_encoding("distances", |name, input| {
        let (ids, triangle) = unwrap_pairs(input);
        assert_eq!((ids.concat().as_str(), &triangle), ("ABCDE", &expected), "{name}");
    });
}

#[test]
fn formats_supply_their_sample_variables() {
    let habitat = "habitat=wet,dry,wet,dry,wet,dry";
    for (file, expected) in [
        ("sparse.biom", habitat),
        ("table.qza", habitat),
        ("pcord.csv", "Burnt=0,1,0,1,0,1"),
        ("mothur.shared", ""),
        ("metadata.biom.gz", "N/P#=1.5,?,2,3,4,5 wet=true,false,true,false,true,false"),
        ("primer.csv", "Habitat=wet,dry,wet,dry,wet,dry Year#=2021,2021,2021,2022,2022,2022"),
    ] {
        let input = read(fs::read(format!("tests/samples/table/{file}")).unwrap(), "").unwrap();
        assert_eq!(format_variables(&input.metadata), expected, "{file}");
    }
}

#[test]
fn a_packed_file_that_is_truncated_is_refused() {
    for (name, bytes) in load_samples("table") {
        let starts_with = |start: &[u8]| bytes.starts_with(start);
        let packed =
            if starts_with(b"PK") || starts_with(b"{") { bytes } else { compress_gzip(&bytes) };
        let truncated = packed[..packed.len() * 3 / 4].to_vec();
        assert_fails_with(read_named(&name, truncated, ""), &["truncated"]);
    }
}

#[test]
fn a_rank_or_label_is_chosen() {
    let metaphlan = fs::read("tests/samples/table/metaphlan.txt").unwrap();
    assert_has_note(&read(&metaphlan, ""), "rank species");
    assert_has_note(&read(&metaphlan, ""), "unclassified reads: 'UNKNOWN'");
    assert_eq!(
        format_table(read(&metaphlan, r#""rank": "Genus""#)),
        "A B C D E F | G | 16 7 12 13 7 12"
    );
    assert_fails_with(
        read(&metaphlan, r#""rank": "order""#),
        &["'kingdom', 'genus', 'species', 'strain'"],
    );
    let shared = "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\nunique\tA\t3\t1\t2\t3\nunique\tB\t3\t4\t0\t6\n\
                  0.03\tA\t2\t3\t3\n0.03\tB\t2\t4\t6\n";
    assert_fails_with(read(shared, ""), &["'unique', '0.03'", "label="]);
    assert_eq!(format_table(read(shared, r#""label": "0.03""#)), "A B | Otu1 Otu2 | 3 3 4 6");
    assert_fails_with(
        read("site,a,b\nA,1,0\n", r#""rank": "genus""#),
        &["rank: file: is a table, to which"],
    );
}
