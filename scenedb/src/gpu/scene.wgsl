// The row of no entity.
const SCENE_NULL_ROW: u32 = 0xffffffffu;

// The entity in `row`. Its generation is 0 if there is none.
fn scene_handle(row: u32) -> Handle {
    let page = row >> 10u;
    let length = scene_lookup(2u, page);
    if length == SCENE_NULL_ROW || (row & 1023u) >= length {
        return Handle();
    }
    let at = scene_lookup(0u, page) + 2u * (row & 1023u);
    return Handle(scene_directory[at], scene_directory[at + 1u]);
}

// Whether `row` holds an entity.
fn scene_is_live(row: u32) -> bool {
    return scene_handle(row).generation != 0u;
}

// The row of an entity, or SCENE_NULL_ROW if it is dead or has no `#[gpu]` component.
fn scene_resolve(entity: Handle) -> u32 {
    let block = scene_lookup(4u, entity.index >> 10u);
    if block == SCENE_NULL_ROW || entity.generation == 0u {
        return SCENE_NULL_ROW;
    }
    let row = scene_directory[block + (entity.index & 1023u)];
    let tenant = scene_handle(row);
    let matches = tenant.index == entity.index && tenant.generation == entity.generation;
    return select(SCENE_NULL_ROW, row, matches);
}

// An entry of the directory's list whose header is at `list`.
fn scene_lookup(list: u32, index: u32) -> u32 {
    if index >= scene_directory[list + 1u] {
        return SCENE_NULL_ROW;
    }
    return scene_directory[scene_directory[list] + index];
}

// Moves `index` to the page that the list at `list` gives for its own.
fn scene_translate(list: u32, index: u32) -> u32 {
    let page = scene_lookup(list, index >> 10u);
    return select((page << 10u) | (index & 1023u), SCENE_NULL_ROW, page == SCENE_NULL_ROW);
}

// The slot that the bits of a mesh or material handle name.
fn scene_asset_slot(bits: u32) -> u32 {
    return bits & 0xfffffu;
}
