//! The command line, on files made for each test.

mod bad_input;
mod choosing;
mod compare;
mod generate;
mod measured;
mod minimize;
mod model;
mod proof;
mod real_data;
mod record;
mod runners;
mod sandbox;
mod select;
mod simulate;
mod srts;
mod tables;
