//! Go's regular expressions.
//!
//! A rule's pattern usually meets a few short strings, so compiling costs more than matching. The
//! pattern therefore goes straight to an NFA, with no prefilter, and a DFA only for long text.

mod classes;
mod parse;

use std::ops::Range;
use std::sync::Arc;

use regex_automata::Input;
use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::nfa::thompson::backtrack::{self, BoundedBacktracker};
use regex_automata::nfa::thompson::pikevm::{self, PikeVM};
use regex_automata::nfa::thompson::{Compiler, Config};
use regex_automata::util::captures::Captures;
use regex_syntax::hir::{Capture, Class, Hir, HirKind};
use smol_str::SmolStr;

pub use self::parse::{Pattern, PatternError, parse_pattern};
use crate::cached;

const MAX_NFA_BYTES: usize = 16 << 20;
/// Bounds a search: NFA states times bytes of text.
const MAX_STEPS: usize = 1 << 29;
/// Each match of a pattern such as `a*b|a` can take a scan of all the remaining text.
const MAX_SCANNED_BYTES: usize = 1 << 26;
/// From this length on, a lazy DFA pays for itself.
const LONG_TEXT: usize = 512;
/// Roughly the memory that a parsed pattern takes for each byte of its source.
const PARSED_BYTES_PER_BYTE: usize = 256;

pub(crate) struct Regex {
    source: Box<str>,
    pattern: Pattern,
}

struct Engines {
    backtracker: BoundedBacktracker,
    pike_vm: PikeVM,
}

impl Regex {
    pub(crate) fn cached(source: &str) -> Result<Arc<Regex>, PatternError> {
        let parse =
            || Ok(Arc::new(Regex { source: source.into(), pattern: parse_pattern(source)? }));
        cached(source, parse, |_| PARSED_BYTES_PER_BYTE * source.len())
    }

    pub(crate) fn groups(&self) -> &[Option<SmolStr>] {
        &self.pattern.groups
    }

    pub(crate) fn find<'a>(&'a self, text: &'a str) -> Result<Option<Match<'a>>, PatternError> {
        self.matches(text)?.next().transpose()
    }

    /// `None` when the pattern is too large to compile.
    fn engines(&self, text: &str) -> Option<Arc<Engines>> {
        let is_ascii = text.is_ascii();
        let compile = || {
            // For ASCII text, `.`, `[^/]` and `\pL` need far fewer states.
            if is_ascii {
                return Engines::new(&ascii_only(&self.pattern.hir)).map(Arc::new);
            }
            Engines::new(&self.pattern.hir).map(Arc::new)
        };
        cached((&self.source, is_ascii), compile, |engines| {
            engines.as_ref().map_or(0, |it| it.pike_vm.get_nfa().memory_usage())
        })
    }

    /// What a search of `text` costs, in steps of evaluation. A large pattern pays for being compiled
    /// each time, so that no result depends on what is in the cache.
    pub(crate) fn steps(&self, text: &str) -> usize {
        const FREE_STATES: usize = 5000;
        let Some(engines) = self.engines(text) else { return 1_000_000 };
        let states = engines.pike_vm.get_nfa().states().len();
        states.saturating_sub(FREE_STATES) * 4 + states.saturating_mul(text.len()) / 128
    }

    /// The matches in `text` that do not overlap, leftmost first.
    pub(crate) fn matches<'a>(&'a self, text: &'a str) -> Result<Matches<'a>, PatternError> {
        let engines = self.engines(text).ok_or(PatternError::TooLarge)?;
        let work = engines.pike_vm.get_nfa().states().len().saturating_mul(self.groups().len() + 1);
        if work.saturating_mul(text.len().max(64)) > MAX_STEPS {
            return Err(PatternError::TooLarge);
        }
        Ok(Matches {
            text,
            position: 0,
            previous_end: None,
            scanner: (text.len() >= LONG_TEXT).then(|| engines.scanner()).transpose()?,
            backtracker_cache: engines.backtracker.create_cache(),
            pike_vm_cache: None,
            engines,
        })
    }
}

impl Engines {
    fn new(hir: &Hir) -> Option<Engines> {
        let config = Config::new().nfa_size_limit(Some(MAX_NFA_BYTES)).utf8(false);
        let nfa = Compiler::new().configure(config).build_from_hir(hir).ok()?;
        let backtracker = BoundedBacktracker::new_from_nfa(nfa.clone()).ok()?;
        Some(Engines { backtracker, pike_vm: PikeVM::new_from_nfa(nfa).ok()? })
    }

    fn scanner(&self) -> Result<(DFA, dfa::Cache), PatternError> {
        let config =
            DFA::config().skip_cache_capacity_check(true).minimum_cache_clear_count(Some(8));
        let dfa = DFA::builder().configure(config).build_from_nfa(self.pike_vm.get_nfa().clone());
        let dfa = dfa.map_err(|_| PatternError::TooLarge)?;
        let cache = dfa.create_cache();
        Ok((dfa, cache))
    }
}

fn ascii_only(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = classes::range(0, 0x7f);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(ascii_only(&repetition.sub)))
        }
        HirKind::Capture(Capture { index, sub, .. }) => {
            Hir::capture(Capture { index: *index, name: None, sub: Box::new(ascii_only(sub)) })
        }
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(ascii_only).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(ascii_only).collect()),
        _ => hir.clone(),
    }
}

pub(crate) struct Matches<'a> {
    engines: Arc<Engines>,
    text: &'a str,
    position: usize,
    previous_end: Option<usize>,
    /// Finds where the next match ends, so that the slower engines read no further.
    scanner: Option<(DFA, dfa::Cache)>,
    backtracker_cache: backtrack::Cache,
    pike_vm_cache: Option<pikevm::Cache>,
}

pub(crate) struct Match<'a> {
    text: &'a str,
    captures: Captures,
    pub(crate) range: Range<usize>,
}

impl<'a> Match<'a> {
    /// Group 0 is the whole match. `None` when the group took no part in it.
    pub(crate) fn group(&self, index: usize) -> Option<&'a str> {
        self.text.get(self.captures.get_group(index)?.range())
    }
}

impl<'a> Iterator for Matches<'a> {
    type Item = Result<Match<'a>, PatternError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.position <= self.text.len() {
            let Some(captures) = self.search() else { return Some(Err(PatternError::TooLarge)) };
            let range = captures.get_match()?.range();
            self.position = range.end + usize::from(range.is_empty());
            // An empty match counts neither inside a character nor right after another match.
            let is_stray = range.is_empty()
                && (self.previous_end == Some(range.end) || !self.text.is_char_boundary(range.end));
            self.previous_end = Some(range.end);
            if !is_stray {
                return Some(Ok(Match { text: self.text, captures, range }));
            }
        }
        None
    }
}

impl Matches<'_> {
    /// `None` when the search is past our limits.
    fn search(&mut self) -> Option<Captures> {
        let Engines { backtracker, pike_vm } = &*self.engines;
        let mut input = Input::new(self.text).range(self.position..);
        let mut captures = pike_vm.create_captures();
        if let Some((dfa, cache)) = &mut self.scanner {
            let end = dfa.try_search_fwd(cache, &input).ok()?;
            if cache.search_total_len() > MAX_SCANNED_BYTES {
                return None;
            }
            let Some(end) = end else { return Some(captures) };
            input.set_end(end.offset());
        }
        if backtracker.try_search(&mut self.backtracker_cache, &input, &mut captures).is_err() {
            let cache = self.pike_vm_cache.get_or_insert_with(|| pike_vm.create_cache());
            pike_vm.search(cache, &input, &mut captures);
        }
        Some(captures)
    }
}
