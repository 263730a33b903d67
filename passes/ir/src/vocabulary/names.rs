//! The names of specialised metadata nodes and of their fields. They are listed in `nodes.txt`.

use std::sync::LazyLock;

use irlens_syntax::WordTable;

macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident [$($(#[$wordless_doc:meta])* $wordless:ident),*]
        $($name:ident $text:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $type {
            $($(#[$wordless_doc])* $wordless,)*
            $($name,)*
        }

        impl $type {
            /// All that have a spelling.
            pub const ALL: &[$type] = &[$($type::$name,)*];

            /// How many there are, with a spelling or without.
            pub const COUNT: usize = [$($type::$wordless,)*].len() + $type::ALL.len();

            pub fn text(self) -> &'static str {
                match self {
                    $($type::$wordless => "",)*
                    $($type::$name => $text,)*
                }
            }

            pub fn from_text(text: &str) -> Option<$type> {
                static TABLE: LazyLock<WordTable<$type>> = LazyLock::new(|| {
                    WordTable::new($type::ALL.iter().map(|&word| (word.text(), word)))
                });
                TABLE.get(text.as_bytes())
            }
        }
    };
}

macro_rules! names {
    ([$($kinds:tt)*] [$($fields:tt)*]) => {
        vocabulary! {
            /// What a metadata node is. `text` is its spelling without the `!`.
            NodeKind [
                /// `!{…}`
                Tuple,
                /// A node with a syntax error or an unknown name, of which nothing should be claimed.
                Unknown
            ]
            $($kinds)*
        }

        vocabulary! {
            /// The name of a field of a specialised node.
            FieldName [
                /// An element of a tuple, an expression or an argument list.
                Positional,
                /// One that we do not know. See [`crate::Field::unknown`].
                Unknown,
                /// Not written as a field: the name of a node that we do not know, which it starts with.
                Spelling
            ]
            $($fields)*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/names.rs"));
