//! Makes three types of the table of options:
//!
//! - `Options`, which is what an endpoint has. It is stored as JSON, so a new option needs no migration.
//! - `EndpointFields`, which creates or changes an endpoint. The API, the pages and the command line all fill it.
//! - `OptionName`, by which the form and the command line go through all the options.

macro_rules! options {
    ($(#[doc = $help:literal] $name:ident: $section:ident, $kind:ident $(<$of:ty>)? ($($setting:expr),*);)+) => {
        pastey::paste! {
            use indexmap::IndexMap;
            use schemars::JsonSchema;
            use serde::{Deserialize, Serialize};
            use serde_with::rust::{double_option, unwrap_or_skip};

            use self::kinds::Kind;
            use crate::domain::Change;
            use crate::domain::problem::At;
            use crate::domain::secret::Secret;

            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
            #[serde(default, rename_all = "camelCase")]
            pub struct Options {
                $(
                    #[doc = $help]
                    pub $name: <$kind $(<$of>)? as Kind>::Value,
                )+
                /// This and the next two are what may be shown of the credentials.
                pub header_names: Vec<String>,
                pub oauth2: Option<OAuth2Client>,
                pub has_client_certificate: bool,
            }

            impl Default for Options {
                fn default() -> Self {
                    Self {
                        $($name: $kind($($setting),*).default(),)+
                        header_names: Vec::new(),
                        oauth2: None,
                        has_client_certificate: false,
                    }
                }
            }

            impl Options {
                /// The option's value, as the API shows it.
                pub fn get(&self, option: OptionName) -> serde_json::Value {
                    match option {
                        $(OptionName::[<$name:camel>] => serde_json::json!(self.$name),)+
                    }
                }

                fn check_and_take(&mut self, fields: &EndpointFields) -> Result<(), Problem> {
                    $(
                        let kind = $kind($($setting),*);
                        match &fields.$name {
                            Some(Some(input)) => self.$name = kind.check(input).at(OptionName::[<$name:camel>].name())?,
                            Some(None) => self.$name = kind.default(),
                            None => {}
                        }
                    )+
                    Ok(())
                }
            }

            /// What is absent stays as it is; `null` takes an option away.
            #[derive(Default, Serialize, Deserialize, JsonSchema)]
            #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
            pub struct EndpointFields {
                #[serde(deserialize_with = "unwrap_or_skip::deserialize", skip_serializing_if = "Option::is_none")]
                pub url: Option<String>,
                #[serde(deserialize_with = "unwrap_or_skip::deserialize", skip_serializing_if = "Option::is_none")]
                pub events: Option<Vec<String>>,
                #[serde(deserialize_with = "double_option::deserialize", skip_serializing_if = "Option::is_none")]
                pub description: Change<String>,
                #[serde(deserialize_with = "unwrap_or_skip::deserialize", skip_serializing_if = "Option::is_none")]
                pub active: Option<bool>,
                /// Only on creation: a secret that the receiver already has.
                #[serde(skip_serializing_if = "Option::is_none")]
                pub secret: Option<Secret>,
                /// On a change that leaves it active: also recover what failed or was not sent.
                #[serde(skip_serializing_if = "Option::is_none")]
                pub send_missed: Option<bool>,
                #[serde(deserialize_with = "double_option::deserialize", skip_serializing_if = "Option::is_none")]
                pub headers: Change<IndexMap<String, Secret>>,
                /// From the form, which cannot send back the stored ones: new values, or none for those to remove.
                #[serde(skip)]
                pub header_changes: IndexMap<String, Option<Secret>>,
                #[serde(deserialize_with = "double_option::deserialize", skip_serializing_if = "Option::is_none")]
                pub oauth2: Change<OAuth2Fields>,
                #[serde(deserialize_with = "double_option::deserialize", skip_serializing_if = "Option::is_none")]
                pub client_certificate: Change<ClientCertificate>,
                $(
                    #[doc = $help]
                    #[serde(deserialize_with = "double_option::deserialize", skip_serializing_if = "Option::is_none")]
                    pub $name: Change<<$kind $(<$of>)? as Kind>::Input>,
                )+
            }

            impl EndpointFields {
                /// Gives an option a value, as the API would take it. It fails if that has the wrong [`Shape`].
                pub fn set(&mut self, option: OptionName, value: serde_json::Value) -> serde_json::Result<()> {
                    match option {
                        $(OptionName::[<$name:camel>] => self.$name = Some(serde_json::from_value(value)?),)+
                    }
                    Ok(())
                }
            }

            #[derive(Clone, Copy, Debug, PartialEq)]
            pub enum OptionName {
                $([<$name:camel>],)+
            }

            impl OptionName {
                pub const ALL: &[Self] = &[$(Self::[<$name:camel>]),+];

                /// As in the API: `rateLimit`.
                pub fn name(self) -> &'static str {
                    match self {
                        $(Self::[<$name:camel>] => stringify!([<$name:lower_camel>]),)+
                    }
                }

                pub fn help(self) -> &'static str {
                    match self {
                        $(Self::[<$name:camel>] => $help.trim_start(),)+
                    }
                }

                pub fn section(self) -> Section {
                    match self {
                        $(Self::[<$name:camel>] => Section::$section,)+
                    }
                }

                pub fn shape(self) -> Shape {
                    match self {
                        $(Self::[<$name:camel>] => $kind($($setting),*).shape(),)+
                    }
                }
            }
        }
    };
}

pub(super) use options;
