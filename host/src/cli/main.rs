//! The `agent-rooms` command.

fn main() -> std::process::ExitCode {
    agent_rooms::cli::main()
}
