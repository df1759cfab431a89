//! A program against the documented Rust interface of the first release, 3d50e5f.
//!
//! The modules name every item with its type, so they stop compiling if one changes. This folder must pass
//! unchanged in a checkout of that commit.

#![expect(clippy::type_complexity, reason = "signatures are spelled out")]

/// Each function has this signature.
macro_rules! functions {
    ($($function:path: $signature:ty;)*) => { $(const _: $signature = $function;)* };
}

/// Each type has these traits.
macro_rules! traits {
    ($([$($type:ty),*]: $traits:tt;)*) => { $($(traits!(@one $type, $traits);)*)* };
    (@one $type:ty, ($($traits:tt)*)) => {
        const _: () = {
            const fn has<T: $($traits)*>() {}
            has::<$type>();
        };
    };
}

/// Each struct has these fields.
macro_rules! fields {
    ($($type:ty { $($field:ident: $of:ty),* })*) => {
        $($(const _: fn(&mut $type) -> &mut $of = |value| &mut value.$field;)*)*
    };
}

/// Each enum has these variants.
macro_rules! variants {
    ($($type:ty: [$($variant:pat),*];)*) => {
        $($(const _: fn(&$type) -> bool = |value| matches!(value, $variant);)*)*
    };
}

mod bench;
mod engine;
mod models;
mod search;
mod solver;
#[cfg(feature = "train")]
mod train;
