//! Where a name in a rule is declared.

use std::path::Path;

use tfcond_model::{Frame, Location, Symbol, Target, attribute_name};
use tfcond_syntax::{ExprKind, Step, TextRange, TextSize};

use crate::Analysis;
use crate::typing::{Fragment, is_name_part};

impl Analysis {
    pub fn definition(&self, file: &Path, offset: TextSize) -> Option<Location> {
        let position = self.position_in_rule(file, offset)?;
        let typing = position.typing()?;
        let dotted = typing.word(|it| is_name_part(it) || it == '.');
        if dotted.is_empty() {
            return None;
        }
        let typed = typing.site.text(TextRange::up_to(dotted.end())).trim_end_matches('.');
        let fragment = Fragment::new(typed)?;
        let last = *fragment.path().last()?;
        let (source, steps) = last.split();
        let ExprKind::Variable(root) = &source.kind else { return None };
        if let Some(name) = fragment.bound_names().iter().find(|name| name.text == *root) {
            return Some(typing.site.locate(name.range));
        }
        let cursor = TextSize::of(typing.before);
        let reached = steps.iter().take_while(|step| step.range.start() < cursor).count();
        self.ask(&position, |instance| {
            declaration(position.any_frame(instance)?, root, steps, reached)
        })
    }
}

/// The cursor has `reached` this many of the steps.
fn declaration(frame: Frame, root: &str, steps: &[Step], reached: usize) -> Option<Location> {
    let (instance, module) = (frame.instance, frame.instance.module());
    if frame.owner == Symbol::Run && root == "output" {
        let index = module.outputs.get_index_of(attribute_name(steps.first()?)?)?;
        return module.declaration(Symbol::Output(index));
    }
    let (target, length) = Target::parse(root, steps).ok()?;
    let symbol = match (&target, frame.owner) {
        (Target::EachKey | Target::EachValue | Target::CountIndex, owner) => {
            return Some(module.repeat(owner).attribute()?.name_location());
        }
        (Target::SelfObject, owner @ Symbol::Resource(_)) => owner,
        _ => module.symbol(&target)?,
    };
    let member = steps[..reached].iter().skip(length).find_map(attribute_name);
    let inner = member.and_then(|name| match symbol {
        Symbol::Resource(index) => Some(module.resources[index].argument(name)?.name_location()),
        Symbol::Call(index) => {
            let callee = instance.children(index).next()?.module();
            callee.declaration(Symbol::Output(callee.outputs.get_index_of(name)?))
        }
        _ => None,
    });
    inner.or_else(|| module.declaration(symbol))
}

#[cfg(test)]
mod tests {
    use crate::fixture::{Fixture, settings};

    const WORKSPACE: &str = r#"
resource "terraform_data" "a" {
  for_each = var.names
  input    = 1
  lifecycle {
    precondition {
      condition     = CONDITION
      error_message = "No."
    }
  }
}
module "child" { source = "./child" }
#- other.tf
variable "names" {}
locals { limit = 1 }
#- child/main.tf
output "size" { value = 1 }
"#;

    #[test]
    fn leads_to_the_declaration() {
        for (condition, expected) in [
            ("v$0ar.names[0] == 1", "other.tf:1 variable \"names\""),
            ("var.names[local.lim$0it]", "other.tf:2 limit"),
            ("\"${local.limit$0}\" == ", "other.tf:2 limit"),
            ("max(var.na$0mes., ", "other.tf:1 variable \"names\""),
            ("each.ke$0y", "main.tf:2 for_each"),
            ("self.inp$0ut.x", "main.tf:3 input"),
            ("self.i$0d", "main.tf:1 resource \"terraform_data\" \"a\""),
            ("module.chi$0ld.size", "main.tf:11 module \"child\""),
            ("module.child.si$0ze", "child/main.tf:1 output \"size\""),
            ("[for var in var.names :\n        v$0ar.names", "main.tf:6 var"),
            ("[for var in var.na$0mes : var]", "other.tf:1 variable \"names\""),
            ("\"var.na$0mes\"", ""),
            ("var.nos$0uch", ""),
        ] {
            let fixture = Fixture::new(&WORKSPACE.replace("CONDITION", condition));
            let (file, offset) = fixture.cursor.unwrap();
            let found = fixture.analysis.definition(&file, offset);
            let found = found.map(|it| format!("{} {}", settings().cite(&it), it.text()));
            assert_eq!(found.unwrap_or_default(), expected, "{condition}");
        }
    }
}
