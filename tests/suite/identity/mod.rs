//! Who may log in, and what each may do.

mod access;
mod accounts;
mod audit;
mod deleting_workspaces;
mod login;
mod offers;
mod page_access;
mod second_factor;
mod two_tabs;
mod workspace_addresses;
mod workspaces;
