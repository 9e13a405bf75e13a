//! Division by effort, and pooling of samples that agree on key variables.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use ordinate_core::{Metadata, Table, TableBuilder, Variable};

use super::Dataset;
use crate::provenance::{AggregateFunction, ProvenanceStep};
use crate::{Error, Result};

impl FromStr for AggregateFunction {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "mean" => Ok(Self::Mean),
            "sum" => Ok(Self::Sum),
            _ => Err("expected mean or sum"),
        }
    }
}

/// The samples that agree on every key.
struct Pool {
    id: String,
    members: Vec<usize>,
}

impl Dataset<'_> {
    /// Divides each sample's values by its value of the variable `name`, such as its effort.
    pub(super) fn divide_samples(&mut self, name: &str) -> Result<()> {
        let (table, variable) =
            (self.require_table("division by a variable")?, self.variable(name)?);
        let mut builder = TableBuilder::new(table.taxa().to_vec());
        for ((id, row), label) in table.sample_ids().iter().zip(table.rows()).zip(variable.labels())
        {
            let value = label.unwrap_or("NA".into());
            let is_valid = |&divisor: &f64| {
                divisor > 0.0
                    && divisor.is_finite()
                    && !row.iter().any(|(_, x)| (x / divisor).is_infinite())
            };
            let Some(divisor) = value.parse().ok().filter(is_valid) else {
                let (variable, sample) = (variable.name.clone(), id.clone());
                return Err(Error::InvalidDivisor { variable, sample, value: value.into() });
            };
            builder.push(id.clone(), row.iter().map(|(column, x)| (column, x / divisor)));
        }
        self.record(ProvenanceStep::Divided { variable: variable.name.clone() });
        self.replace_table(builder.finish());
        Ok(())
    }

    /// Pools the samples that agree on `key`: a variable, or several joined by `+` or a comma.
    pub(super) fn aggregate(&mut self, key: &str, function: AggregateFunction) -> Result<()> {
        let table = self.require_table("aggregation")?;
        let names: Vec<&str> = match self.metadata().find(key) {
            Some(_) => vec![key],
            None => key.split(['+', ',']).map(str::trim).collect(),
        };
        let keys = names.iter().map(|name| self.variable(name)).collect::<Result<Vec<_>>>()?;
        let pools = find_pools(table.sample_ids(), &keys)?;
        // A derived key, such as `year(date)`, outlives the dates that vary within its pools.
        let derived = keys.iter().filter(|key| self.metadata().get(&key.name).is_none());
        let mut variables = self.metadata().variables.clone();
        variables.extend(derived.map(|&key| key.clone()));
        variables.dedup_by(|a, b| a.name == b.name);
        let keys = keys.iter().map(|key| key.name.clone()).collect();
        let sample_count = table.sample_count();
        self.replace_table(combine_rows(table, &pools, function));

        let is_constant = |variable: &Variable| {
            pools.iter().all(|Pool { members, .. }| {
                members.iter().all(|&index| variable.label(index) == variable.label(members[0]))
            })
        };
        let (variables, varying): (_, Vec<_>) = variables.into_iter().partition(is_constant);
        let first_members: Vec<usize> = pools.iter().map(|pool| pool.members[0]).collect();
        self.replace_metadata(Metadata { variables }.select_samples(&first_members));
        self.reference_count = None;
        self.record(ProvenanceStep::Aggregated {
            keys,
            function,
            sample_count,
            pool_count: pools.len(),
            omitted_variables: varying.into_iter().map(|variable| variable.name).collect(),
        });
        Ok(())
    }
}

/// Returns the pools in order of first appearance.
fn find_pools(sample_ids: &[String], keys: &[&Variable]) -> Result<Vec<Pool>> {
    if let Some(key) = keys.iter().find(|key| key.missing_count() > 0) {
        let missing = (0..sample_ids.len()).filter(|&index| key.is_missing(index));
        let ids = missing.map(|index| sample_ids[index].clone()).collect();
        return Err(Error::MissingAggregationKey { variable: key.name.clone(), ids });
    }
    let (mut pools, mut pool_indices, mut used_ids) = (Vec::new(), HashMap::new(), HashSet::new());
    for index in 0..sample_ids.len() {
        let labels: Vec<_> = keys.iter().filter_map(|key| key.label(index)).collect();
        let pool_index = *pool_indices.entry(labels).or_insert_with_key(|labels| {
            // (`a_b`, `c`) and (`a`, `b_c`) are different pools.
            let mut id = labels.join("_");
            while !used_ids.insert(id.clone()) {
                id.push('_');
            }
            pools.push(Pool { id, members: Vec::new() });
            pools.len() - 1
        });
        pools[pool_index].members.push(index);
    }
    Ok(pools)
}

fn combine_rows(table: &Table, pools: &[Pool], function: AggregateFunction) -> Table<'static> {
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    for Pool { id, members } in pools {
        let divisor = if function == AggregateFunction::Mean { members.len() as f64 } else { 1.0 };
        let mut cells: Vec<_> = members.iter().flat_map(|&index| table.row(index).iter()).collect();
        cells.sort_by_key(|&(column, _)| column);
        let combine = |run: &[(usize, f64)]| {
            (run[0].0, run.iter().map(|&(_, value)| value).sum::<f64>() / divisor)
        };
        builder.push(id.clone(), cells.chunk_by(|a, b| a.0 == b.0).map(combine));
    }
    builder.finish()
}
