fn main() -> std::process::ExitCode {
    steel_webhooks::cli::run()
}
