//! The installation as a whole: its key and its address.

pub mod keyring;
pub mod site;
