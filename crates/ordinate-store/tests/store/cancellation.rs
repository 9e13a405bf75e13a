//! A cancelled or failed write keeps the earlier content and leaves nothing else.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{assert_matches, fs};

use ordinate_analysis::AnalysisResult;
use ordinate_core::{ExecutionContext, Observer};
use ordinate_store::{
    Attachments, Destination, Error, OutputPolicy, ResultDirectory, claim_file, save, write_file,
};

use crate::support::*;

#[derive(Default)]
struct CancellationFlag(AtomicBool);

impl Observer for CancellationFlag {
    fn cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl CancellationFlag {
    /// Cancels after the first write, and writes until the writer fails.
    fn write_and_cancel(&self, output: &mut dyn Write) -> io::Result<()> {
        for _ in 0..100 {
            output.write_all(&[b'x'; 100_000])?;
            self.0.store(true, Relaxed);
        }
        panic!("expected the writer to fail after cancellation");
    }
}

/// Cancels from the query with this index on.
struct Countdown(AtomicUsize);

impl Observer for Countdown {
    fn cancelled(&self) -> bool {
        self.0.try_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_err()
    }
}

#[test]
fn cancelled_file_leaves_earlier_content_only() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("old.csv"), "earlier").unwrap();
    let expected = read_files(directory.path());
    for name in ["old.csv", "new.csv", "claimed"] {
        let (flag, path) = (CancellationFlag::default(), directory.path().join(name));
        let context = ExecutionContext::new(&flag);
        let outcome = match name {
            "claimed" => {
                claim_file(&path, "csv", &context, |output| flag.write_and_cancel(output)).map(drop)
            }
            _ => write_file(&path, &OutputPolicy::default(), &context, |output| {
                flag.write_and_cancel(output)
            })
            .map(drop),
        };
        assert_matches!(outcome, Err(Error::Cancelled));
        assert_eq!(read_files(directory.path()), expected);
    }
}

#[test]
fn cancellation_at_any_point_leaves_earlier_result_only() {
    let (parent, result) = (tempfile::tempdir().unwrap(), compute_pcoa(&create_data()));
    let path = parent.path().join("earlier");
    save_result(&compute_pcoa(&prepare_dataset(create_dataset(1, 7), &Default::default())), &path);
    let expected = read_files(&path);
    let destinations = [
        (&path).into(),
        parent.path().join("new/nested").into(),
        Destination::NewIn(parent.path().into()),
    ];
    for destination in &destinations {
        // Each of the six files takes at least three queries.
        for query_count in 0..18 {
            let observer = Countdown(query_count.into());
            let outcome = save(
                &result,
                Attachments::default(),
                destination,
                &Default::default(),
                &ExecutionContext::new(&observer),
            );
            assert_matches!(outcome, Err(Error::Cancelled));
            assert!(read_files(&path) == expected && read_files(parent.path()).len() == 1);
        }
    }
}

#[test]
fn waiting_for_lock_and_loading_are_cancellable() {
    let (directory, result) = (tempfile::tempdir().unwrap(), compute_pcoa(&create_data()));
    save_result(&result, directory.path());
    let lock = fs::File::open(directory.path()).unwrap();
    lock.lock().unwrap();
    let observer = Countdown(2.into());
    let context = ExecutionContext::new(&observer);
    let outcome = save(
        &result,
        Attachments::default(),
        &directory.path().into(),
        &Default::default(),
        &context,
    );
    assert_matches!(outcome, Err(Error::Cancelled));
    assert_matches!(
        ResultDirectory::open(&directory).unwrap().load(&context),
        Err(Error::Cancelled)
    );
}

#[test]
fn unfinished_result_is_saved_beside_finished_one() {
    let (parent, mut nmds) = (tempfile::tempdir().unwrap(), compute_nmds(&create_data(), None));
    let (path, finished) = (parent.path().join("map"), AnalysisResult::from(nmds.clone()));
    nmds.run.search.finished = false;
    let (flag, unfinished) = (CancellationFlag(true.into()), nmds.into());
    let save_unfinished = || {
        let context = ExecutionContext::new(&flag);
        save(&unfinished, Attachments::default(), &(&path).into(), &Default::default(), &context)
            .unwrap()
    };
    assert_eq!(save_unfinished().path, path);
    assert_eq!(save_unfinished().replaced.as_deref(), Some("nmds"));

    save_result(&finished, &path);
    for expected_name in ["map_unfinished", "map_unfinished_2"] {
        let saved = save_unfinished();
        assert!(saved.path.ends_with(expected_name) && saved.replaced.is_none());
        assert!(!load_result(&saved.path).unwrap().is_finished());
    }
    assert!(load_result(&path).unwrap().is_finished());
}
