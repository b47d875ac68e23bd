//! Turns any text into an identifier that WGSL accepts.

/// The keywords and reserved words of WGSL.
const RESERVED: &str = "NULL Self abstract active alias alignas alignof as asm asm_fragment async \
    attribute auto await become binding_array break case cast catch class co_await co_return \
    co_yield coherent column_major common compile compile_fragment concept const const_assert \
    const_cast consteval constexpr constinit continue continuing crate debugger decltype default \
    delete demote demote_to_helper diagnostic discard do dynamic_cast else enable enum explicit \
    export extends extern external fallthrough false filter final finally fn for friend from \
    fxgroup get goto groupshared highp if impl implements import inline instanceof interface \
    layout let loop lowp macro macro_rules match mediump meta mod module move mut mutable \
    namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective \
    null nullptr of operator override package packoffset partition pass patch pixelfragment \
    precise precision premerge priv protected pub public readonly ref regardless register \
    reinterpret_cast require requires resource restrict return self set shared sizeof smooth snorm \
    static static_assert static_cast std struct subroutine super switch target template this \
    thread_local throw trait true try type typedef typeid typename typeof union unless unorm \
    unsafe unsized use using var varying virtual volatile wgsl where while with writeonly yield";

/// `text` if WGSL allows it. A reserved word gains a trailing `_`, a leading digit a leading one.
pub(crate) fn legal(text: &str) -> String {
    let keep = |c| if unicode_ident::is_xid_continue(c) { c } else { '_' };
    let mut name: String = text.chars().map(keep).collect();
    if !name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        name.insert(0, '_');
    }
    if name == "_" || name.starts_with("__") {
        name.insert(0, 'x');
    }
    if RESERVED.split(' ').any(|word| word == name) {
        name.push('_');
    }
    name
}

/// A legal and distinct identifier for each text. Those that are legal already stay as they are.
pub(crate) fn distinct(texts: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for &text in texts {
        let mut name = legal(text);
        while names.contains(&name) || (name != text && texts.contains(&name.as_str())) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

/// `HTTPProxy` becomes `http_proxy`.
pub(crate) fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.trim_end_matches('_').chars().collect();
    let mut snake = String::new();
    for (index, c) in chars.iter().enumerate() {
        let after_word = index > 0 && chars[index - 1] != '_';
        let before_lower = chars.get(index + 1).is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && after_word && (before_lower || !chars[index - 1].is_uppercase()) {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(feature = "naga")]
    #[test]
    fn every_word_that_naga_reserves_is_renamed() {
        for word in naga::keywords::wgsl::RESERVED {
            assert_eq!(legal(word), format!("{word}_"));
        }
    }

    #[test]
    fn adjusted_names_give_way_to_legal_ones() {
        let names = distinct(&["target", "target_", "0", "__a", "a b", "größe"]);
        assert_eq!(names, ["target__", "target_", "_0", "x__a", "a_b", "größe"]);
    }

    #[test]
    fn snake_case_splits_words() {
        let snake = ["Boid", "HTTPProxy", "Pair_f32", "a_Tag", "Light2D"].map(snake_case);
        assert_eq!(snake, ["boid", "http_proxy", "pair_f32", "a_tag", "light2_d"]);
    }
}
