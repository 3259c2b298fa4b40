//! The message of a landing's merge commit.

use crate::types::Candidate;

const MAX_SUBJECT_CHARS: usize = 100;

/// Users' words are kept to one line each, so they can neither add a trailer nor end the trailers.
pub fn of_landing(room: &str, candidate: &Candidate) -> String {
    let subject = one_line(&format!("Land {}: {}", candidate.id, candidate.subject));
    let subject = String::from_iter(subject.chars().take(MAX_SUBJECT_CHARS));
    let mut trailers = Vec::from(marks(room, &candidate.id, &candidate.commit));
    trailers.push(format!("Agent: {}", one_line(&candidate.agent_name)));
    trailers.extend(candidate.approved_by.iter().map(|reviewer| format!("Reviewed-by: {}", one_line(reviewer))));
    format!("{}\n\n{}\n", subject.trim_end(), trailers.join("\n"))
}

/// The trailers by which a landing is found again, even if a person has rebased it.
pub fn marks(room: &str, id: &str, commit: &str) -> [String; 3] {
    [format!("Room: {room}"), format!("Task: {id}"), format!("Handed-in: {commit}")]
}

pub fn one_line(text: &str) -> String {
    text.replace(|character: char| character.is_control() || character.is_whitespace(), " ")
}
