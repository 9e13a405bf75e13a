//! Source files, checked against their checksums.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::{system, workspace};

pub struct Source {
    pub file: &'static str,
    pub sha256: &'static str,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Directory(&'a Path),
    /// Files are downloaded from `url`, and stored in `cache` once their checksum is verified.
    Download {
        url: &'a str,
        cache: &'a Path,
    },
}

impl Source {
    pub fn read_verified(&self, origin: Origin<'_>) -> Result<Vec<u8>> {
        match origin {
            Origin::Directory(directory) => self.read_and_verify_file(&directory.join(self.file)),
            Origin::Download { url, cache } => self
                .read_and_verify_file(&cache.join(self.file))
                .or_else(|_| self.download(url, cache)),
        }
    }

    fn download(&self, url: &str, cache: &Path) -> Result<Vec<u8>> {
        system::install_missing(&system::DOWNLOAD)?;
        fs::create_dir_all(cache)?;
        let url = format!("{url}/{}", self.file);
        eprintln!("Downloading {url}");
        let temporary_file = tempfile::NamedTempFile::new_in(cache)?;
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--location", &url, "--output"]);
        let bytes = workspace::run_command(curl.arg(temporary_file.path()))
            .and_then(|()| self.read_and_verify_file(temporary_file.path()))
            .with_context(|| {
                format!("could not download {url}; use --from DIR for local copies")
            })?;
        temporary_file.persist(cache.join(self.file))?;
        Ok(bytes)
    }

    fn read_and_verify_file(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
        let actual: String = Sha256::digest(&bytes).iter().map(|b| format!("{b:02x}")).collect();
        let Self { file, sha256 } = self;
        ensure!(actual == *sha256, "{file} has SHA-256 checksum {actual}; expected {sha256}");
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::thread::{self, JoinHandle};

    use super::*;

    /// The checksum is that of "abc", from FIPS 180-2.
    const SOURCE: Source = Source {
        file: "abc.rda",
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    };

    /// Answers one request on loopback. Returns the URL, and the thread that yields the request.
    fn serve_once(status: &'static str, body: &'static str) -> (String, JoinHandle<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/data", listener.local_addr().unwrap());
        let server = thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let mut request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let length = body.len();
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
            request.remove(0)
        });
        (url, server)
    }

    #[test]
    fn a_download_replaces_a_corrupt_file_and_is_cached() {
        let cache = tempfile::tempdir().unwrap();
        fs::write(cache.path().join(SOURCE.file), "ab").unwrap();
        let (url, server) = serve_once("200 OK", "abc");
        let origin = Origin::Download { url: &url, cache: cache.path() };
        assert_eq!(SOURCE.read_verified(origin).unwrap(), b"abc");
        assert_eq!(server.join().unwrap(), "GET /data/abc.rda HTTP/1.1");
        assert_eq!(SOURCE.read_verified(Origin::Directory(cache.path())).unwrap(), b"abc");
    }

    #[test]
    fn a_failed_or_corrupt_download_is_an_error_and_is_not_cached() {
        for (status, cause) in [("200 OK", "checksum"), ("404 Not Found", "`curl` failed")] {
            let cache = tempfile::tempdir().unwrap();
            let (url, _server) = serve_once(status, "abd");
            let error = SOURCE.read_verified(Origin::Download { url: &url, cache: cache.path() });
            assert!(format!("{:#}", error.unwrap_err()).contains(cause));
            assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
        }
    }
}
