//! Debian's nginx, on loopback.

use std::process::Command;

use super::certificates;
use super::program::{Program, free_port};

pub struct Nginx {
    pub port: u16,
    _program: Program,
    _folder: tempfile::TempDir,
}

impl Nginx {
    /// Serves HTTPS, with `directives` in its one `server` block. The test authority is in `ca.pem`.
    pub async fn start(directives: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let port = free_port();
        certificates::write_pair(folder.path());
        std::fs::write(folder.path().join("ca.pem"), certificates::authority_pem()).unwrap();
        let paths: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let server =
            format!("listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {directives}");
        let configuration = format!(
            "daemon off; master_process off; pid pid; events {{}} \
             http {{ access_log off; {paths} server {{ {server} }} }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), configuration).unwrap();
        let program = Program::start(
            Command::new("/usr/sbin/nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()),
        );
        program.listens_on(port).await;
        Self { port, _program: program, _folder: folder }
    }
}
