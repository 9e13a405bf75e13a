//! Ellipses and hulls against vegan's `ordiellipse` and `ordihull` on the dune meadows.

use std::collections::BTreeMap;

use ordinate_plot::{Ellipse, EllipseKind, Spread, compute_convex_hull};
use serde_json::Value;

fn read_shared_file(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../../../shared/{file}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn read_shared_json(file: &str) -> Value {
    serde_json::from_str(&read_shared_file(file)).unwrap()
}

fn group_points_by_management() -> BTreeMap<String, Vec<[f64; 2]>> {
    let fit = read_shared_json("reference/inputs.json")["dune_fit"]["values"].take();
    let points: Vec<[f64; 2]> = serde_json::from_value(fit).unwrap();
    let table = read_shared_file("data/textbook/dune_env.csv").replace('"', "");
    let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let column = rows.next().unwrap().iter().position(|&name| name == "Management").unwrap();
    let mut groups: BTreeMap<String, Vec<_>> = BTreeMap::new();
    rows.zip(points)
        .for_each(|(row, point)| groups.entry(row[column].into()).or_default().push(point));
    assert_eq!(groups.len(), 4);
    groups
}

#[track_caller]
fn assert_near(actual: f64, expected: &Value) {
    let expected = expected.as_f64().unwrap();
    assert!(
        (actual - expected).abs() <= 1e-9 * expected.abs().max(1.0),
        "{actual} is not {expected}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn ellipses_match_vegan() {
    let reference = read_shared_json("reference/configuration.json");
    for (name, spread) in [("sd", Spread::StandardDeviation), ("se", Spread::StandardError)] {
        for (suffix, confidence) in [("", None), ("/95", Some(0.95))] {
            for (group, points) in group_points_by_management() {
                let expected =
                    &reference[format!("ordiellipse/dune/{name}{suffix}")]["groups"][group];
                let ellipse = Ellipse::fit(&points, EllipseKind { spread, confidence }).unwrap();
                for i in 0..2 {
                    assert_near(ellipse.centre[i], &expected["center"][i]);
                    assert_near(ellipse.semi_axes[i], &expected["semi_axes"][i]);
                }
                assert_near(ellipse.angle.to_degrees().rem_euclid(180.0), &expected["angle_deg"]);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn hulls_match_vegan() {
    let expected =
        read_shared_json("reference/configuration.json")["ordihull/dune"]["value"]["values"].take();
    for (group, points) in group_points_by_management().values().enumerate() {
        let vertices = compute_convex_hull(points);
        let edges = || vertices.iter().zip(vertices.iter().cycle().skip(1));
        let cross = |a: &[f64; 2], b: &[f64; 2]| a[0] * b[1] - b[0] * a[1];
        let area = edges().map(|(a, b)| cross(a, b)).sum::<f64>() / 2.0;
        assert_near(area, &expected[2][group]);
        for i in 0..2 {
            let moment: f64 = edges().map(|(a, b)| (a[i] + b[i]) * cross(a, b)).sum();
            assert_near(moment / (6.0 * area), &expected[i][group]);
        }
    }
}
