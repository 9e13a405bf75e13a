//! The memory budget, which is checked before a large allocation.

use bytesize::ByteSize;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Smaller requests are not compared with the system's limits, whose query costs more than they do.
const MIN_CHECKED_BYTES: u64 = 16_000_000;

/// The memory that a job may allocate: the lowest of an optional explicit limit, the machine's
/// available memory, the cgroup's limit and the address space limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryBudget {
    limit_bytes: Option<u64>,
}

/// The origin of a memory limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LimitSource {
    /// [`MemoryBudget::with_limit`].
    Explicit,
    /// The machine's available memory.
    Machine,
    /// The control group of a container or a cluster job.
    ControlGroup,
    /// `RLIMIT_AS`.
    AddressSpace,
}

/// A request that exceeds the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "needs about {} of memory, but only {} is {}",
    ByteSize(*.required_bytes).display().si(),
    ByteSize(*.available_bytes).display().si(),
    match .limit_source {
        LimitSource::Explicit => "allowed by the memory limit",
        LimitSource::Machine => "available on this machine",
        LimitSource::ControlGroup => "available under the cgroup limit of this container or job",
        LimitSource::AddressSpace => "available under the address space limit (ulimit -v)",
    }
)]
pub struct MemoryShortage {
    /// The size of the request.
    pub required_bytes: u64,
    /// What the lowest limit allows.
    pub available_bytes: u64,
    /// The origin of that limit.
    pub limit_source: LimitSource,
}

impl MemoryBudget {
    /// Creates a budget of at most `limit_bytes`, even if the system has more.
    pub fn with_limit(limit_bytes: u64) -> Self {
        Self { limit_bytes: Some(limit_bytes) }
    }

    /// The explicit limit, if any.
    pub fn limit_bytes(self) -> Option<u64> {
        self.limit_bytes
    }

    /// Fails if `required_bytes`, none of them allocated yet, exceed the budget.
    pub fn check(self, required_bytes: u64) -> Result<(), MemoryShortage> {
        self.check_additional(0, required_bytes)
    }

    /// Fails if a job that holds `held_bytes` cannot allocate `additional_bytes` more. The
    /// system's limits already account for what is held; the explicit limit applies to the sum.
    pub fn check_additional(
        self,
        held_bytes: u64,
        additional_bytes: u64,
    ) -> Result<(), MemoryShortage> {
        let mut limits = Vec::from_iter(self.limit_bytes.zip(Some(LimitSource::Explicit)));
        if additional_bytes > MIN_CHECKED_BYTES {
            let add_held = |(bytes, source): (u64, _)| (bytes.saturating_add(held_bytes), source);
            limits.extend(query_system_limits().into_iter().map(add_held));
        }
        let required_bytes = held_bytes.saturating_add(additional_bytes);
        match limits.into_iter().min() {
            Some((available_bytes, limit_source)) if required_bytes > available_bytes => {
                Err(MemoryShortage { required_bytes, available_bytes, limit_source })
            }
            _ => Ok(()),
        }
    }
}

/// Returns the bytes that remain under each limit that the system reports.
fn query_system_limits() -> Vec<(u64, LimitSource)> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_memory();
    let process = sysinfo::get_current_pid().ok().and_then(|pid| {
        let fields = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, fields);
        system.process(pid)
    });
    // The kernel reclaims cached files on demand, so only anonymous memory counts as used.
    let control_group = process
        .and_then(|process| process.cgroup_limits())
        .map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let mapped_bytes = process.map_or(0, |process| process.virtual_memory());
    let address_space = get_address_space_limit().map(|limit| limit.saturating_sub(mapped_bytes));
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    [
        machine.zip(Some(LimitSource::Machine)),
        control_group.zip(Some(LimitSource::ControlGroup)),
        address_space.zip(Some(LimitSource::AddressSpace)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn get_address_space_limit() -> Option<u64> {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_explicit_limit_counts_held_and_additional_bytes() {
        let budget = MemoryBudget::with_limit(1000);
        assert_eq!(budget.check_additional(400, 600), Ok(()));
        assert_eq!(
            budget.check_additional(400, 1100).unwrap_err().to_string(),
            "needs about 1.5 kB of memory, but only 1.0 kB is allowed by the memory limit"
        );
    }

    #[test]
    fn the_system_limits_apply_without_an_explicit_limit() {
        assert_eq!(MemoryBudget::default().check(2 * MIN_CHECKED_BYTES), Ok(()));
        let shortage = MemoryBudget::default().check(1 << 60).unwrap_err();
        assert_ne!(shortage.limit_source, LimitSource::Explicit);
    }
}
