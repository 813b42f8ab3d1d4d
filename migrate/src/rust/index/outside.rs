//! A dependency's source as its users see it: with its `cfg`s settled, and `pub(crate)` private.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Meta};

use crate::rust::attributes::{self, condition_text, nested};
use crate::rust::dependency::Library;

/// Settings that no build script makes.
const NEVER_SCRIPTED: [&str; 8] = [
    "feature", "unix", "windows", "test", "doc", "doctest", "docsrs", "miri",
];

pub(super) struct Outside<'l>(pub(super) &'l Library);

impl Outside<'_> {
    fn holds(&self, condition: &Meta) -> Option<bool> {
        attributes::holds(condition, &|setting| {
            let text = condition_text(setting).replacen(" = ", "=", 1);
            let name = text.split('=').next().unwrap_or_default();
            let is_fixed = name.starts_with("target_") || NEVER_SCRIPTED.contains(&name);
            match self.0.settings.contains(&text) {
                _ if name == "debug_assertions" => None,
                false if self.0.has_build_script && !is_fixed => None,
                is_set => Some(is_set),
            }
        })
    }

    /// The attributes that `meta` comes to. A `cfg` that fails becomes `cfg(test)`, which every reader leaves out.
    fn settled(&self, meta: Meta) -> Vec<Meta> {
        let mut parts = nested(&meta).into_iter();
        let holds = parts.next().and_then(|condition| self.holds(&condition));
        match (meta.path(), holds) {
            (name, Some(true)) if name.is_ident("cfg_attr") => {
                parts.flat_map(|meta| self.settled(meta)).collect()
            }
            (name, _) if name.is_ident("cfg_attr") => Vec::new(),
            (name, Some(true)) if name.is_ident("cfg") => Vec::new(),
            (name, Some(false)) if name.is_ident("cfg") => vec![syn::parse_quote!(cfg(test))],
            _ => vec![meta],
        }
    }
}

impl VisitMut for Outside<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            let metas = self.settled(attribute.meta.clone()).into_iter();
            attributes.extend(metas.map(|meta| Attribute {
                meta,
                ..attribute.clone()
            }));
        }
    }

    fn visit_visibility_mut(&mut self, visibility: &mut syn::Visibility) {
        if let syn::Visibility::Restricted(_) = visibility {
            *visibility = syn::Visibility::Inherited;
        }
    }

    /// In the edition of 2015, the path of a `use` starts at the root.
    fn visit_item_use_mut(&mut self, item: &mut syn::ItemUse) {
        visit_mut::visit_item_use_mut(self, item);
        let tree = &item.tree;
        let is_relative = matches!(tree, syn::UseTree::Path(first) if first.ident == "self" || first.ident == "super");
        if self.0.is_2015 && !is_relative {
            item.tree = syn::parse_quote!(crate::#tree);
        }
    }

    /// No signature depends on a body.
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.clear();
    }
}
