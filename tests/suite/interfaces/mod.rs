//! The pages, the command line and the documents, each as a whole.

mod browser;
mod cli;
mod days;
mod delivery_rows;
mod examples;
mod forms;
mod help;
mod languages;
mod messages;
mod openapi;
mod pages;
mod readme;
