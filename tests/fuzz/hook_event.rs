//! What clients pass to a hook.

#![no_main]

#[path = "../../host/src/clients/hook/event.rs"]
mod event;

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Ok(event) = event::Event::parse(input) {
        let turn = (event.is_continued(), event.was_cut_short(), event.prompt_contains("tag"));
        std::hint::black_box((
            &event.hook_event_name,
            event.session(),
            event.calls_ours("claim"),
            event.agent_name(),
            turn,
        ));
    }
});
