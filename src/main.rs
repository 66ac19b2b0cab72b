//! The `suitecut` command.

fn main() -> std::process::ExitCode {
    suitecut::cli::main()
}
