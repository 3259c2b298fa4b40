//! A port number for programs that cannot be told to pick their own, such as PostgreSQL and nginx.

use std::net::{Ipv4Addr, SocketAddr};

use socket2::{Domain, Socket, Type};

/// A loopback port that the system gives to nobody else for as long as this value lives.
///
/// It holds a socket that is bound with `SO_REUSEADDR` but never listens. Linux passes over such a port when it
/// picks a free one, yet lets a server that also sets the option listen on it, again and again if it is restarted.
/// While no server listens, connections to the port are refused.
pub struct ReservedPort(Socket);

impl ReservedPort {
    #[expect(clippy::new_without_default, reason = "it binds a socket")]
    pub fn new() -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_reuse_address(true).unwrap();
        socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()).unwrap();
        Self(socket)
    }

    pub fn number(&self) -> u16 {
        self.0.local_addr().unwrap().as_socket().unwrap().port()
    }
}
