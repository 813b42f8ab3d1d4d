//! Whether a type can be shared between threads, as far as its source tells.

use std::collections::HashSet;

use super::index::Index;
use super::resolve::Scope;
use super::ty::Ty;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sharing {
    /// `Send` and `Sync`.
    Shared,
    /// Only `Send`, so a lock makes it shared.
    Locked,
    Never,
}

pub(super) fn sharing(index: &Index, ty: &Ty) -> Sharing {
    let (mut pending, mut seen, mut worst) = (
        vec![(ty.clone(), Sharing::Never)],
        HashSet::new(),
        Sharing::Shared,
    );
    // `limit` is the worst that a part can make the whole: an `unsafe impl Send` vouches for all inside it.
    while let Some((ty, mut limit)) = pending.pop() {
        match &ty {
            Ty::Local { path, arguments } if seen.insert((path.clone(), limit as u8)) => {
                if index.implements(path, "Send") {
                    limit = Sharing::Locked;
                }
                let inside = index.item(path).zip(Scope::inside(index, path, arguments));
                if let Some((item, scope)) = inside.filter(|_| !index.implements(path, "Sync")) {
                    let fields = item.fields().into_iter();
                    let built =
                        fields.filter(|field| !super::attributes::is_never_built(&field.attrs));
                    pending.extend(built.map(|field| (scope.ty(&field.ty), limit)));
                }
            }
            Ty::Local { .. } => {}
            Ty::Unknown(text) => worst = worst.max(of_written(text).min(limit)),
            Ty::Bound(name, _) if name == "Error" => worst = worst.max(limit),
            _ => pending.extend(ty.parts().into_iter().map(|part| (part.clone(), limit))),
        }
    }
    worst
}

fn of_written(text: &str) -> Sharing {
    let name = text
        .split('<')
        .next()
        .and_then(|path| path.rsplit("::").next());
    match name.unwrap_or(text) {
        _ if text.starts_with('*') => Sharing::Never,
        _ if text.starts_with("dyn ") && text.ends_with("+ Send") => Sharing::Locked,
        _ if text.starts_with("dyn ") => Sharing::Never,
        "Rc" | "NonNull" => Sharing::Never,
        "Cell" | "RefCell" | "UnsafeCell" | "Connection" | "Receiver" => Sharing::Locked,
        _ => Sharing::Shared,
    }
}
