//! The installation as a whole: its key, its address and those of its pages.

pub mod keyring;
pub mod page_url;
pub mod site;
pub mod urls;
