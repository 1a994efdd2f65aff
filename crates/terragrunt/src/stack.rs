//! The units and stacks that a `terragrunt.stack.hcl` would generate.

use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_model::paths::join;
use tfcond_model::{Code, Cursor, Diagnostic, Located, Location, Reader, SourceFile, System};
use tfcond_syntax::Block;

use crate::evaluation::{ConfigFrame, Env, EnvDefaults, Evaluation, doubt_unless_in};
use crate::file::Section;
use crate::folder::{Folder, Generator, MemberKind, STACK_FILE};
use crate::setting::Setting;

const GENERATED_FOLDER: &str = ".terragrunt-stack";

pub struct Stack {
    /// Without those whose path is unknown.
    pub members: Vec<Member>,
    /// It reads `values` and has none, so it is only there for other stacks to copy.
    pub lacks_values: bool,
    pub files: Vec<Arc<SourceFile>>,
    pub problems: Vec<Diagnostic>,
}

/// A `unit` or `stack` block.
pub struct Member {
    pub kind: MemberKind,
    pub name: SmolStr,
    pub block: Located<Block>,
    /// Where it would be generated.
    pub dir: PathBuf,
    pub source: Setting,
    /// The folder that `source` names, if that is on this machine.
    local_source: Option<PathBuf>,
    stack: Folder,
}

impl Stack {
    pub fn read(reader: &Reader, folder: &Folder, env: &Env) -> Arc<Stack> {
        reader.memoize((folder.clone(), env.clone()), |_| {
            let mut stack = Stack::evaluate(reader, folder, env, EnvDefaults::Taken);
            if !stack.problems.is_empty() {
                let certain = Stack::evaluate(reader, folder, env, EnvDefaults::Unknown).problems;
                doubt_unless_in(&mut stack.problems, &certain);
            }
            Arc::new(stack)
        })
    }

    /// Gives `look` the attribute around `place` in one of its files, ready to be evaluated.
    pub fn with_cursor<T>(
        reader: &Reader,
        folder: &Folder,
        env: &Env,
        place: &Location,
        look: impl for<'e> FnOnce(Cursor<'e, ConfigFrame<'e>>) -> T,
    ) -> Option<T> {
        let evaluation = Evaluation::new(reader, env, EnvDefaults::Taken);
        evaluation.main(folder, &folder.dir.join(STACK_FILE)).ok()?.with_cursor(place, look)
    }

    fn evaluate(reader: &Reader, folder: &Folder, env: &Env, defaults: EnvDefaults) -> Stack {
        let evaluation = Evaluation::new(reader, env, defaults);
        let mut members = Vec::new();
        match evaluation.main(folder, &folder.dir.join(STACK_FILE)) {
            Ok(main) => {
                main.check();
                for frame in main.family() {
                    let sections = frame.file().sections.iter();
                    members.extend(sections.filter_map(|it| Member::new(frame, it, folder)));
                }
            }
            Err(error) => {
                evaluation.report(Diagnostic::unreadable(&folder.files.join(STACK_FILE), &error));
            }
        }
        for member in &mut members {
            if let Some(problem) = member.source_problem(reader) {
                evaluation.report(problem);
                member.local_source = None;
            }
        }
        Stack {
            members,
            lacks_values: evaluation.lacks_values.get(),
            files: evaluation.files(),
            problems: evaluation.take_problems(),
        }
    }
}

impl Member {
    fn new(frame: ConfigFrame, section: &Section, stack: &Folder) -> Option<Member> {
        let kind = [MemberKind::Unit, MemberKind::Stack]
            .into_iter()
            .find(|kind| kind.keyword() == section.kind())?;
        let setting = |name| Setting::new(frame, section.attribute(name));
        let (source, path) = (setting("source")?, setting("path")?);
        let is_beside =
            setting("no_dot_terragrunt_stack").is_some_and(|it| it.value.as_bool() == Some(true));
        let base = if is_beside { stack.dir.clone() } else { stack.dir.join(GENERATED_FOLDER) };
        let local = source.value.as_str().filter(|it| is_local(it));
        Some(Member {
            kind,
            name: section.name.clone(),
            block: section.block.clone(),
            dir: join(&base, path.value.as_str()?),
            local_source: local.map(|it| stack.real_path(&join(&stack.dir, it))),
            source,
            stack: stack.clone(),
        })
    }

    /// Its folder, if its source is a path.
    pub fn local_folder(&self) -> Option<Folder> {
        self.local_source.clone().map(|files| self.folder(files))
    }

    /// Its folder, given where the files of its source are.
    pub fn folder(&self, files: PathBuf) -> Folder {
        let generator =
            Generator { stack: self.stack.clone(), kind: self.kind, name: self.name.clone() };
        Folder { dir: self.dir.clone(), files, generator: Some(Arc::new(generator)) }
    }

    fn source_problem(&self, reader: &Reader) -> Option<Diagnostic> {
        let source = self.local_source.as_ref()?;
        let problem = |code, summary: &str| Diagnostic::new(code, self.source.location(), summary);
        if reader.list(source).is_err() {
            return Some(problem(Code::UnreadableSource, "There is no folder at this source"));
        }
        let mut stacks = iter::successors(Some(&self.stack), |it| it.stack());
        if self.kind == MemberKind::Stack && stacks.any(|it| it.files == *source) {
            return Some(problem(
                Code::ReferenceCycle,
                "This stack would generate itself without end",
            ));
        }
        None
    }
}

fn is_local(source: &str) -> bool {
    source.starts_with('.') || Path::new(source).is_absolute()
}
