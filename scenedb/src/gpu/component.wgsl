// The entity's $Type. It is zero if the entity has none, and unspecified if `row` is dead.
fn $name_at(row: u32) -> $Type {
    let index = scene_translate($record, row);
    if index == SCENE_NULL_ROW {
        return $Type();
    }
    return $name_data[index];
}

// Whether `row` holds an entity with a $Type.
fn $name_exists(row: u32) -> bool {
    return scene_translate($record, row) != SCENE_NULL_ROW && scene_is_live(row);
}

// How many entities have a $Type.
fn $name_count() -> u32 {
    return scene_directory[$record + 4u];
}

// To visit each $Type once, call `$name_row` for every index below this.
fn $name_span() -> u32 {
    return scene_directory[$record + 3u] << 10u;
}

// The row that holds `$name_data[index]`, or SCENE_NULL_ROW if none does.
fn $name_row(index: u32) -> u32 {
    let row = scene_translate($record + 2u, index);
    return select(SCENE_NULL_ROW, row, scene_is_live(row));
}
