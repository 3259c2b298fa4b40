//! How the WIT's types become JSON. `serialize.rs` is generated, and applies these macros to each of them.

/// A value that JSON may leave out, which saves a model's tokens.
pub(super) trait MayBeEmpty {
    fn is_left_out(&self) -> bool;
}

impl<T> MayBeEmpty for Option<T> {
    fn is_left_out(&self) -> bool {
        self.is_none()
    }
}

impl<T> MayBeEmpty for Vec<T> {
    fn is_left_out(&self) -> bool {
        self.is_empty()
    }
}

impl MayBeEmpty for bool {
    fn is_left_out(&self) -> bool {
        !self
    }
}

impl MayBeEmpty for u32 {
    fn is_left_out(&self) -> bool {
        *self == 0
    }
}

impl MayBeEmpty for u64 {
    fn is_left_out(&self) -> bool {
        *self == 0
    }
}

/// A record's fields, which a variant puts into its own object.
pub(super) trait Fields {
    fn write_to<M: serde::ser::SerializeMap>(&self, object: &mut M) -> Result<(), M::Error>;
}

/// A record is an object. Each field is written `always`, or `unless_empty`.
macro_rules! record {
    (@is_written always $value:expr) => {
        true
    };
    (@is_written unless_empty $value:expr) => {
        !super::json::MayBeEmpty::is_left_out(&$value)
    };
    ($name:ident { $($field:ident: $key:literal $when:ident),* }) => {
        impl super::json::Fields for $name {
            fn write_to<M: serde::ser::SerializeMap>(&self, object: &mut M) -> Result<(), M::Error> {
                $(if record!(@is_written $when self.$field) {
                    object.serialize_entry($key, &self.$field)?;
                })*
                Ok(())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut object = serializer.serialize_map(None)?;
                super::json::Fields::write_to(self, &mut object)?;
                serde::ser::SerializeMap::end(object)
            }
        }
    };
}

/// A variant is the object of the record that its case holds. A case that has a key also sets that key to `true`.
macro_rules! variant {
    ($name:ident { $($case:ident $(($fields:ident))? $(= $flag:literal)?),* }) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;

                let mut object = serializer.serialize_map(None)?;
                match self {
                    $(Self::$case $(($fields))? => {
                        $(object.serialize_entry($flag, &true)?;)?
                        $(super::json::Fields::write_to($fields, &mut object)?;)?
                    })*
                }
                object.end()
            }
        }
    };
}

/// An enum is one of some words, in JSON and on the command line alike.
macro_rules! words {
    ($name:ident { $($case:ident = $word:literal),* }) => {
        impl $name {
            /// The word for this value, as tools and commands spell it.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)*
                }
            }

            /// Reads a word in any letter case. The error names `field`, and lists the words.
            pub fn parse(field: &str, word: &str) -> crate::Result<Self> {
                match word.trim().to_ascii_lowercase().as_str() {
                    $($word => Ok(Self::$case),)*
                    _ => Err(crate::Error::validation(format!("{field} must be one of {}", [$($word),*].join(", ")))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.word())
            }
        }
    };
}

pub(super) use {record, variant, words};
