//! Telling a pass log from a module.

use irlens_ir::{Code, Module, SegmentId, Span, Symbol};
use memchr::memmem;

const BANNER: &str = "*** IR Dump ";
/// How far the first banner is looked for. This runs on every keystroke in every module.
const REACH: u32 = 32 << 10;
/// And how far if the text does not start as IR does.
const REACH_PAST_OUTPUT: u32 = 1 << 20;

/// Whether `module` is the text of several dumps. One dump under its banner is a module.
pub fn is_pass_log(module: &Module) -> bool {
    let has_errors =
        |&id: &SegmentId| module.segment(id).diagnostics.iter().any(|it| it.code == Code::Syntax);
    let starts_badly = module.segment_ids().first().is_some_and(has_errors);
    let reach = if starts_badly { REACH_PAST_OUTPUT } else { REACH };
    if banners(module, module.len().min(reach)).next().is_none() {
        return false;
    }
    let first: Vec<bool> = banners(module, module.len()).take(2).collect();
    if first.contains(&false) {
        return true;
    }
    // A module that was put together from dumps may keep their banners as comments.
    let is_repeated = |symbol: Symbol| module.lookup_all(&symbol).len() > 1;
    let has_repeats = || module.functions().filter_map(|it| it.entity.symbol()).any(is_repeated);
    match (module.slice(module.lines().line_span(0)).contains(BANNER), first.len() > 1) {
        (true, true) => true,
        (true, false) => has_repeats(),
        (false, true) => starts_badly || has_repeats(),
        (false, false) => false,
    }
}

/// For each banner that starts a line before `end`, whether it is written as a comment.
fn banners(module: &Module, end: u32) -> impl Iterator<Item = bool> {
    let finder = memmem::Finder::new(BANNER);
    module.segments_in(Span::new(0, end)).iter().flat_map(move |&id| {
        let text = module.segment(id).text.as_str().as_bytes();
        let text = &text[..text.len().min((end - module.start_of(id)) as usize)];
        let starts_line = |at: usize| at == 0 || text[at - 1] == b'\n';
        let kind = |at: usize| match text[..at] {
            _ if starts_line(at) => Some(false),
            [.., mark @ (b';' | b'#'), b' '] if starts_line(at - 2) => Some(mark == b';'),
            _ => None,
        };
        finder.find_iter(text).filter_map(kind).collect::<Vec<_>>()
    })
}
