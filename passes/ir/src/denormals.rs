//! What a function's arithmetic does with denormal floats.

use crate::{AttributeKey, AttributeValue, Attributes, FloatKind, Module};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DenormalHandling {
    /// A denormal is a number like any other.
    #[default]
    Ieee,
    /// It may become a zero of the same sign.
    PreserveSign,
    /// It may become positive zero.
    PositiveZero,
    /// Any of those, as the environment says at run time.
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DenormalMode {
    pub output: DenormalHandling,
    pub input: DenormalHandling,
}

/// What `denormal_fpenv(…)` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DenormalModes {
    general: DenormalMode,
    float: Option<DenormalMode>,
}

impl DenormalHandling {
    /// Each as `denormal_fpenv` spells it, and as the older string attributes do.
    const WORDS: [(Self, &str, &str); 4] = [
        (Self::Ieee, "ieee", "ieee"),
        (Self::PreserveSign, "preservesign", "preserve-sign"),
        (Self::PositiveZero, "positivezero", "positive-zero"),
        (Self::Dynamic, "dynamic", "dynamic"),
    ];
}

impl DenormalMode {
    /// `output|input`, or one word for both.
    fn read(text: &str) -> Option<DenormalMode> {
        let read = |word: &str| DenormalHandling::WORDS.iter().find(|row| row.1 == word.trim());
        let (output, input) = text.split_once('|').unwrap_or((text, text));
        Some(DenormalMode { output: read(output)?.0, input: read(input)?.0 })
    }

    /// The value of `"denormal-fp-math"`. A word that is not known may mean anything.
    fn of_string(text: &str) -> DenormalMode {
        let read = |word: &str| match DenormalHandling::WORDS.iter().find(|row| row.2 == word) {
            Some(row) => row.0,
            None if word.is_empty() => DenormalHandling::Ieee,
            None => DenormalHandling::Dynamic,
        };
        let (output, input) = text.split_once(',').unwrap_or((text, ""));
        let input = if input.is_empty() { output } else { input };
        DenormalMode { output: read(output), input: read(input) }
    }
}

impl DenormalModes {
    /// `mode`, `float: mode`, or both with a comma between.
    pub(crate) fn read(text: &str) -> Option<DenormalModes> {
        let Some((before, float)) = text.split_once(':') else {
            return Some(DenormalModes { general: DenormalMode::read(text)?, float: None });
        };
        let general = match before.trim().strip_suffix("float")?.trim_end() {
            "" => DenormalMode::default(),
            general => DenormalMode::read(general.strip_suffix(',')?)?,
        };
        Some(DenormalModes { general, float: Some(DenormalMode::read(float)?) })
    }

    pub fn of(self, kind: FloatKind) -> DenormalMode {
        self.float.filter(|_| kind == FloatKind::Float).unwrap_or(self.general)
    }
}

impl Attributes {
    /// A function's modes, from `denormal_fpenv` or else from the string attributes before it.
    pub fn denormal_modes(&self, module: &Module) -> DenormalModes {
        let mut modes = DenormalModes::default();
        for attribute in self.of_function(module) {
            let written = || DenormalMode::of_string(attribute.text().unwrap_or_default());
            match (&attribute.key, &attribute.value) {
                (_, AttributeValue::Denormals(modes)) => return *modes,
                (AttributeKey::Text(key), _) if key == "denormal-fp-math" => {
                    modes.general = written()
                }
                (AttributeKey::Text(key), _) if key == "denormal-fp-math-f32" => {
                    modes.float = Some(written())
                }
                _ => {}
            }
        }
        modes
    }
}
