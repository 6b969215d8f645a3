/// An enum whose variants have fixed public names, used in JSON, forms and the database alike.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// Takes the name as people type it: any letter case, stray spaces.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name().eq_ignore_ascii_case(name.trim()))
            }

            #[allow(dead_code, reason = "not every enum is typed by people")]
            pub fn parse(name: &str) -> std::result::Result<Self, $crate::domain::problem::Problem> {
                let names = Self::ALL.iter().map(|variant| variant.name());
                Self::from_name(name).ok_or_else(|| $crate::domain::text::not_one_of(names))
            }
        }
    };
}

pub(crate) use named_enum;
