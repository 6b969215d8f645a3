//! Rows that are read for every delivery.
//!
//! Elsewhere the store reads with `row.get("name")`, which searches the column names anew on each call: 91 comparisons
//! for a row of 13 columns. Here the columns are read by position, and one list gives both the positions and the SQL.

/// Defines a struct with the SQL expression of each field beside it. A query begins its `SELECT` with the struct's
/// `COLUMNS`, and `read` fills the fields from them.
macro_rules! row_struct {
    (
        $(#[$meta:meta])*
        struct $name:ident {
            $first:ident: $first_type:ty = $first_sql:expr,
            $($field:ident: $type:ty = $sql:expr,)+
        }
    ) => {
        $(#[$meta])*
        struct $name {
            $first: $first_type,
            $($field: $type,)+
        }

        impl $name {
            const COLUMNS: &str = const_format::concatcp!($first_sql $(, ", ", $sql)+);

            fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut position = 0;
                let $first = row.get(position)?;
                $(
                    position += 1;
                    let $field = row.get(position)?;
                )+
                Ok(Self { $first, $($field,)+ })
            }
        }
    };
}

pub(in crate::store) use row_struct;
