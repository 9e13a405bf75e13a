//! Variables fitted to an ordination.

use ordinate_analysis::{Envfit, FittedGeometry, FittedVariable, PreparedDataset};
use serde_json::{Map, Value};

use super::contents::{Contents, Storable, to_json};
use super::ordination::{
    list_ordination_files, read_ordination, store_ordination, validate_ordination,
};
use super::significance::validate_design;
use super::validation::{Validity, check_indices, check_length, check_min_length};
use crate::archive::ArchiveReader;
use crate::error::Result;

impl<'d> Storable<'d> for Envfit<'d> {
    fn list_file_names() -> Vec<String> {
        list_ordination_files(&["vectors.csv", "factors.csv", "centroids.csv"])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { data, map, design, axes, fitted, warnings } = self;
        let axis_names = Vec::from_iter(axes.iter().map(|&axis| map.axes[axis].as_str()));
        let create_row = |variable: &str, level: Option<&str>, point: &[f64]| {
            let labels = [("variable", variable)].into_iter().chain(Some("level").zip(level));
            let coordinates = axis_names
                .iter()
                .zip(axes)
                .filter_map(|(&name, &axis)| Some((name, *point.get(axis)?)));
            let cells = labels
                .map(|(name, label)| (name, label.into()))
                .chain(coordinates.map(|(name, x)| (name, x.into())));
            Map::from_iter(cells.map(|(name, value): (&str, Value)| (name.into(), value)))
        };
        let create_test_row = |fit: &FittedVariable, point: &[f64]| {
            let mut row = create_row(&fit.name, None, point);
            row.extend([("samples".into(), fit.sample_count.into()), ("r2".into(), fit.r2.into())]);
            if let Value::Object(outcome) = to_json(&fit.outcome) {
                row.extend(outcome);
            }
            row
        };
        let (mut vectors, mut factors, mut centroids) = (Vec::new(), Vec::new(), Vec::new());
        for fit in fitted {
            match &fit.geometry {
                FittedGeometry::Arrow(arrow) => vectors.push(create_test_row(fit, arrow)),
                FittedGeometry::Centroids(levels) => {
                    factors.push(create_test_row(fit, &[]));
                    centroids.extend(
                        levels
                            .iter()
                            .map(|(level, point)| create_row(&fit.name, Some(level), point)),
                    );
                }
            }
        }

        contents.set_fields(design);
        let (variable, test) = (&["variable"][..], &["samples", "r2", "p"][..]);
        for (name, columns, rows) in [
            ("vectors", [variable, &axis_names, test].concat(), vectors),
            ("factors", [variable, test].concat(), factors),
            ("centroids", [variable, &["level"], &axis_names].concat(), centroids),
        ] {
            if !rows.is_empty() {
                contents.add_table(name, &columns, rows);
            }
        }
        store_ordination(map, data, contents.set_field("axes", axis_names));
        contents
            .archive
            .add_record("design", design)
            .add_record("axes", axes)
            .add_record("fitted", fitted)
            .add_record("warnings", warnings);
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            map: read_ordination(archive, &data)?,
            design: archive.read_record("design")?,
            axes: archive.read_record("axes")?,
            fitted: archive.read_record("fitted")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        let check_point = |point: &[f64]| check_length("fitted", self.map.axes.len(), point.len());
        validate_ordination(&self.map, &self.data)?;
        validate_design(&self.design, &self.data)?;
        check_min_length("axes", 1, self.axes.len())?;
        check_indices("axes", &self.axes, self.map.axes.len())?;
        check_min_length("fitted", 1, self.fitted.len())?;
        self.fitted.iter().try_for_each(|fit| match &fit.geometry {
            FittedGeometry::Arrow(arrow) => check_point(arrow),
            FittedGeometry::Centroids(levels) => {
                levels.iter().try_for_each(|(_, point)| check_point(point))
            }
        })
    }
}
