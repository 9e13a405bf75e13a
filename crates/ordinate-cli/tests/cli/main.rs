//! The program as users run it, in temporary directories. `shared` needs the reference data.

mod constrained;
mod data;
mod designs;
mod figures;
mod limits;
mod manual;
mod nmds;
mod ordinations;
mod output;
mod projection;
mod report;
mod selection;
mod shared;
mod statistics;
mod studies;
mod support;
mod variables;
