//! The app over real sockets, and the guides that quote it.

mod guides;
mod mounted;
