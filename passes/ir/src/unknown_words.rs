//! The words that bear on an instruction or a function and that we do not know the meaning of.

use crate::{
    Attribute, AttributeKey, AttributeValue, Attributes, Function, InstructionId, Intrinsic,
    Metadata, Module, Span,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownWord<'a> {
    /// As written, with its arguments. Where only an argument is unknown, the attribute's name.
    pub text: &'a str,
    /// In the function's segment: the word, or else what brings it in, such as `#0` or the callee.
    pub span: Span,
}

impl Function {
    /// The unknown attributes and calling convention of the header, those of its groups included.
    pub fn unknown_header_words<'a>(&'a self, module: &'a Module) -> Vec<UnknownWord<'a>> {
        of_attributes(module, &self.header.attributes).collect()
    }

    /// The unknown words that may change what `id` does: its flags and attributes, those of its
    /// groups and of its callee's header, and the callee itself if that is an unknown intrinsic.
    pub fn unknown_words<'a>(
        &'a self,
        module: &'a Module,
        id: InstructionId,
    ) -> Vec<UnknownWord<'a>> {
        let Some(call) = self[id].call() else {
            let written = |&span: &Span| UnknownWord { text: &self.source.as_str()[span], span };
            return self.unknown_spans(id).iter().map(written).collect();
        };
        let mut words: Vec<UnknownWord<'a>> = of_attributes(module, &call.attributes).collect();
        let Some(name) = self.callee(id) else { return words };
        let span = self[id].operands[0].span;
        if let Some(text) = name.text().filter(|text| text.starts_with("llvm.")) {
            // What a listed intrinsic does is known, whatever it is declared with.
            if !Intrinsic::forms(text).is_empty() {
                return words;
            }
            words.extend((!Intrinsic::may_be_unlisted(text)).then_some(UnknownWord { text, span }));
        }
        if let Some(callee) = module.global(name) {
            let declared = of_attributes(module, &callee.attributes);
            words.extend(declared.map(|word| UnknownWord { span, ..word }));
        }
        words
    }

    /// The names of the unknown nodes and fields that the location of `id`, or the variable of a
    /// record, is or has. What is known of such a node is read as usual.
    pub fn unknown_debug_words<'a>(
        &'a self,
        module: &'a Module,
        id: InstructionId,
    ) -> Vec<UnknownWord<'a>> {
        let instruction = &self[id];
        let variable = instruction.record().map_or(Metadata::NULL, |record| &record.variable);
        let nodes = [variable, &instruction.debug_location].map(|metadata| module.node(metadata));
        let names = nodes.into_iter().flatten().flat_map(|node| &node.fields);
        let names = names.filter_map(|field| field.unknown_name());
        names.map(|text| UnknownWord { text, span: instruction.span }).collect()
    }
}

fn of_attributes<'a>(
    module: &'a Module,
    attributes: &'a Attributes,
) -> impl Iterator<Item = UnknownWord<'a>> {
    attributes.0.iter().flat_map(move |written| {
        let group = if let AttributeKey::Group(id) = written.key { Some(id) } else { None };
        let members = group.into_iter().flat_map(move |id| module.attribute_group(id));
        let texts = members.chain([written]).filter_map(unknown_text);
        texts.map(|text| UnknownWord { text, span: written.span })
    })
}

fn unknown_text(attribute: &Attribute) -> Option<&str> {
    match (&attribute.key, &attribute.value) {
        (AttributeKey::Unknown(text), _) => Some(text),
        (_, AttributeValue::Unknown(_)) => Some(attribute.keyword().text()),
        _ => None,
    }
}
