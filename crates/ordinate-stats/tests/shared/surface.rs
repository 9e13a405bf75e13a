use ordinate_stats::compute_surface;
use serde_json::Value;

use crate::fixtures::*;

#[test]
#[ignore = "needs ../shared"]
fn surfaces_correlate_with_those_of_ordisurf() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("ordisurf.json")).unwrap();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let (rows, coordinates) =
            (flatten_numbers(&case["rows"]), flatten_numbers(&case["points"]));
        for (name, expected) in case["fitted"].as_object().unwrap() {
            let variable = read_variable(case["variables"].as_str().unwrap(), name);
            let values =
                Vec::from_iter(rows.iter().map(|&row| variable.numbers().unwrap()[row as usize]));
            let fit = compute_surface(coordinates.as_chunks().0, &values, 10).unwrap();
            if expected.is_null() {
                assert!(fit.effective_df < 0.01, "{name}: {} degrees of freedom", fit.effective_df);
                continue;
            }
            let [actual, expected] = [fit.fitted_values, flatten_numbers(expected)].map(|values| {
                let values = ndarray::Array1::from(values);
                (&values - values.mean().unwrap()) / values.std(0.0)
            });
            let correlation = actual.dot(&expected) / rows.len() as f64;
            assert!(correlation >= 0.99, "{name}: r = {correlation}");
        }
    }
}
