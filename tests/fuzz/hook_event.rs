//! What clients pass to a hook.

#![no_main]

#[allow(dead_code, reason = "plain fields need no fuzzing")]
#[path = "../../host/src/clients/event.rs"]
mod event;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(event) = event::HookEvent::read(input) {
        let turn = (event.is_continued(), event.was_cut_short(), event.prompt_contains("tag"));
        std::hint::black_box((
            &event.hook_event_name,
            event.session(),
            event.calls_our_tool("claim"),
            event.agent_name(),
            turn,
            (event.shows_model("id"), event.transcript(), event.has_fields_that_claude_lacks()),
            (event.argument(&["Write"], "file_path"), event.whole_input(), event.tool_error()),
        ));
    }
});
