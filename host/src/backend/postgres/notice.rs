//! The notices that processes send each other through PostgreSQL's NOTIFY.

/// Other releases may use the same database, so the text of a notice must not change.
#[derive(Clone, Copy)]
pub enum Notice<'a> {
    /// The messages of this room have changed.
    Log(&'a str),
    /// This room was created or deleted. With an empty name, someone joined a room.
    Listing(&'a str),
    /// Keys for which an agent waits in this room may be free.
    Released(&'a str),
    /// The token with this hash was revoked.
    Revoked(&'a str),
}

impl<'a> Notice<'a> {
    pub fn to_payload(self) -> String {
        match self {
            Self::Log(room) => format!("log {room}"),
            Self::Listing(room) => format!("listing {room}"),
            Self::Released(room) => format!("released {room}"),
            Self::Revoked(hash) => format!("revoked {hash}"),
        }
    }

    pub fn parse(payload: &'a str) -> Option<Self> {
        match payload.split_once(' ')? {
            ("log", room) => Some(Self::Log(room)),
            ("listing", room) => Some(Self::Listing(room)),
            ("released", room) => Some(Self::Released(room)),
            ("revoked", hash) => Some(Self::Revoked(hash)),
            _ => None,
        }
    }
}
