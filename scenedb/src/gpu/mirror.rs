//! Gives the tables' pages their regions on the GPU, and plans the upload of what changed.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::buffer::{BufferId, Buffers};
use super::directory::{self, Context, Directory, LITERALS, List, NULL, RECORD_WORDS};
use super::error::GpuError;
use super::plan::{Lane, Plan, Source, Stream};
use super::ranges::{RegionPool, Serial};
use crate::storage::{
    CellStorage, Consumer, MarkReader, PAGE_ROWS, PageMask, Tables, TypeToken, member_words,
};

/// A page with fewer rows is always scattered, since a copy command costs more than its addresses.
const MIN_COPY_ROWS: usize = 512;

/// One component's buffer, shared by all tables that have the component.
pub(super) struct ComponentMirror {
    pub(super) token: TypeToken,
    pub(super) buffer: BufferId,
    /// The address of its record in the directory.
    pub(super) record: u32,
    /// The words from one row to the next.
    pub(super) stride: usize,
    /// The buffer's pages.
    regions: RegionPool,
    region_of_page: List,
    page_of_region: List,
    count: usize,
}

impl ComponentMirror {
    pub(super) fn bytes_for(&self, pages: u64) -> u64 {
        pages * (PAGE_ROWS * 4 * self.stride) as u64
    }

    pub(super) fn pages(&self) -> u64 {
        self.regions.end()
    }

    /// One more than the highest index that a shader's walk over the component has to try.
    pub(super) fn span(&self) -> usize {
        self.page_of_region.len() * PAGE_ROWS
    }
}

/// A table with no `#[gpu]` component has no parts, and never gets pages.
struct TableMirror {
    /// The page number, and the address of the handle block, of each of the table's pages.
    pages: Vec<(u32, u32)>,
    parts: Vec<Part>,
    /// The live rows that the components' counts include.
    counted: usize,
    /// Whether the table is in `Mirror::stale`.
    is_stale: bool,
    /// Whether everything must be sent, whatever the marks say.
    resend: bool,
}

/// One `#[gpu]` component of one table.
struct Part {
    component: usize,
    /// The region of each page.
    regions: Vec<u32>,
    /// Each `#[gpu]` column, and its words within a row.
    fields: Vec<(usize, Range<usize>)>,
}

pub(super) struct Mirror {
    pub(super) directory: Directory,
    pub(super) components: Vec<ComponentMirror>,
    tables: Vec<TableMirror>,
    /// The tables that may differ from the GPU, kept until an upload has succeeded.
    stale: Vec<usize>,
    page_numbers: RegionPool,
    handle_blocks: List,
    page_lengths: List,
    slot_blocks: List,
}

impl Mirror {
    pub(super) fn new() -> Self {
        Self {
            directory: Directory::new(),
            components: Vec::new(),
            tables: Vec::new(),
            stale: Vec::new(),
            page_numbers: RegionPool::default(),
            handle_blocks: List::new(directory::HANDLE_BLOCKS),
            page_lengths: List::new(directory::PAGE_LENGTHS),
            slot_blocks: List::new(directory::SLOT_BLOCKS),
        }
    }

    pub(super) fn component(&self, token: TypeToken) -> Option<&ComponentMirror> {
        self.components.iter().find(|component| component.token == token)
    }

    /// The GPU row of a row of a table, as of the last upload.
    pub(super) fn gpu_row(&self, table: usize, row: usize) -> Option<u32> {
        let &(number, _) = self.tables.get(table)?.pages.get(row / PAGE_ROWS)?;
        Some(number * PAGE_ROWS as u32 + (row % PAGE_ROWS) as u32)
    }

    pub(super) fn reclaim(&mut self, completed: Serial) {
        self.directory.regions.reclaim(completed);
        self.page_numbers.reclaim(completed);
        self.components.iter_mut().for_each(|component| component.regions.reclaim(completed));
    }

    /// Takes the marks, finds room, and adds every change to `plan`.
    pub(super) fn plan(
        &mut self,
        cx: Context<'_>,
        tables: &Tables,
        buffers: &mut Buffers,
        plan: &mut Plan,
    ) -> Result<(), GpuError> {
        let mut marks = tables.marks();
        self.add_tables(cx, tables, buffers)?;
        marks.take_touched(Consumer::Upload).for_each(|table| self.mark_stale(table));
        // Everything is released first, so that a retry after a failure finds that room free.
        for index in 0..self.stale.len() {
            self.release_pages(cx, self.stale[index], tables.all()[self.stale[index]].pages());
        }
        for index in 0..self.stale.len() {
            let table = self.stale[index];
            self.acquire_pages(cx, table, &tables.all()[table])?;
            dispatch!(Level::new(), _ => self.plan_table(cx, table, &tables.all()[table], &mut marks, plan))?;
        }
        self.directory.plan(plan);
        Ok(())
    }

    /// Ends an upload. After a failure the marks that were taken are gone, so the tables that
    /// they came from are sent whole next time.
    pub(super) fn finish(&mut self, succeeded: bool) {
        for &table in &self.stale {
            (self.tables[table].is_stale, self.tables[table].resend) = (!succeeded, !succeeded);
        }
        if succeeded {
            self.stale.clear();
            self.directory.uploaded();
        }
    }

    fn mark_stale(&mut self, table: usize) {
        let mirror = &mut self.tables[table];
        if !mirror.parts.is_empty() && !std::mem::replace(&mut mirror.is_stale, true) {
            self.stale.push(table);
        }
    }

    pub(super) fn add_tables(
        &mut self,
        cx: Context<'_>,
        tables: &Tables,
        buffers: &mut Buffers,
    ) -> Result<(), GpuError> {
        for table in &tables.all()[self.tables.len()..] {
            let mut parts = Vec::new();
            for token in table.tokens().filter(|token| token.gpu_type().is_some()) {
                let first = table.columns(token.id()).map_or(0, |columns| columns.start);
                let fields =
                    gpu_fields(token).map(|(field, words)| (first + field, words)).collect();
                parts.push(Part {
                    component: self.component_index(cx, token, buffers)?,
                    regions: Vec::new(),
                    fields,
                });
            }
            self.tables.push(TableMirror {
                pages: Vec::new(),
                parts,
                counted: 0,
                is_stale: false,
                resend: true,
            });
            self.mark_stale(self.tables.len() - 1);
        }
        Ok(())
    }

    fn component_index(
        &mut self,
        cx: Context<'_>,
        token: TypeToken,
        buffers: &mut Buffers,
    ) -> Result<usize, GpuError> {
        if let Some(index) = self.components.iter().position(|component| component.token == token) {
            return Ok(index);
        }
        let words = self.directory.allocate(cx, RECORD_WORDS as usize)?;
        words.clone().for_each(|address| self.directory.write(address, 0));
        self.components.push(ComponentMirror {
            token,
            buffer: buffers.add(token.path()),
            record: words.start,
            stride: token.gpu_type().map_or(0, |ty| ty.stride() / 4),
            regions: RegionPool::default(),
            region_of_page: List::new(words.start),
            page_of_region: List::new(words.start + 2),
            count: 0,
        });
        Ok(self.components.len() - 1)
    }

    fn release_pages(&mut self, cx: Context<'_>, table: usize, keep: usize) {
        let TableMirror { pages, parts, .. } = &mut self.tables[table];
        for part in parts.iter_mut().filter(|part| part.regions.len() > keep) {
            let component = &mut self.components[part.component];
            for (region, &(number, _)) in part.regions.drain(keep..).zip(&pages[keep..]) {
                self.directory.set(&mut component.region_of_page, number as usize, NULL);
                self.directory.set(&mut component.page_of_region, region as usize, NULL);
                component.regions.retire(region..region + 1, cx.serial);
            }
        }
        for (number, block) in pages.drain(keep.min(pages.len())..) {
            self.directory.set(&mut self.page_lengths, number as usize, 0);
            self.directory.regions.retire(block..block + 2 * PAGE_ROWS as u32, cx.serial);
            self.page_numbers.retire(number..number + 1, cx.serial);
        }
    }

    /// On error the table keeps the pages that it got, and nothing is half allocated.
    fn acquire_pages(
        &mut self,
        cx: Context<'_>,
        table: usize,
        storage: &CellStorage,
    ) -> Result<(), GpuError> {
        let (directory, mirror) = (&mut self.directory, &mut self.tables[table]);
        while mirror.pages.len() < storage.pages() {
            let highest = self.page_numbers.end() as usize;
            directory.cover(cx, &mut self.handle_blocks, highest)?;
            directory.cover(cx, &mut self.page_lengths, highest)?;
            let block = directory.allocate(cx, 2 * PAGE_ROWS)?.start;
            // The handle blocks fill the directory long before the rows run out.
            let number = self.page_numbers.allocate(1, |_| Ok::<_, GpuError>(()))?.start;
            directory.set(&mut self.handle_blocks, number as usize, block);
            mirror.pages.push((number, block));
        }
        for part in &mut mirror.parts {
            let component = &mut self.components[part.component];
            for &(number, _) in &mirror.pages[part.regions.len()..] {
                let (highest, page_bytes) = (component.pages() as usize, component.bytes_for(1));
                directory.cover(cx, &mut component.region_of_page, number as usize)?;
                let fits = |end| {
                    cx.gpu.check_size(component.token.path(), end * page_bytes)?;
                    directory.cover(cx, &mut component.page_of_region, highest)
                };
                let region = component.regions.allocate(1, fits)?.start;
                directory.set(&mut component.region_of_page, number as usize, region);
                directory.set(&mut component.page_of_region, region as usize, number);
                part.regions.push(region);
            }
        }
        if mirror.counted != storage.live() {
            for part in &mirror.parts {
                let component = &mut self.components[part.component];
                component.count = component.count + storage.live() - mirror.counted;
                directory.write(component.record + 4, component.count as u32);
            }
            mirror.counted = storage.live();
        }
        Ok(())
    }

    #[inline(always)]
    fn plan_table(
        &mut self,
        cx: Context<'_>,
        table: usize,
        storage: &CellStorage,
        marks: &mut MarkReader<'_>,
        plan: &mut Plan,
    ) -> Result<(), GpuError> {
        let mirror = &self.tables[table];
        let handles =
            Stream { source: Source::Handles { table }, target: BufferId::DIRECTORY, width: 2 };
        let whole_rows = |part: &Part| {
            let ComponentMirror { token, buffer, stride, .. } = self.components[part.component];
            Stream { source: Source::Component { table, token }, target: buffer, width: stride }
        };
        // The lanes are opened in the order in which the loop below steps through them.
        let (handle_lane, slot_lane) = (plan.lane(handles, handles.width), plan.lane(LITERALS, 1));
        for part in &mirror.parts {
            let rows = whole_rows(part);
            plan.lane(rows, rows.width);
            for &(column, ref words) in &part.fields {
                plan.lane(
                    if words.len() == rows.width {
                        rows
                    } else {
                        Stream {
                            source: Source::Field { table, column },
                            width: words.len(),
                            ..rows
                        }
                    },
                    rows.width,
                );
            }
        }

        let mut flagged = 0;
        for (index, &(number, block)) in mirror.pages.iter().enumerate() {
            // A page whose length changed has gained a tenant or a vacant row, so it is flagged too.
            if index.is_multiple_of(64) {
                let columns = mirror
                    .parts
                    .iter()
                    .flat_map(|part| &part.fields)
                    .map(|&(column, _)| Some(column));
                flagged = if mirror.resend { u64::MAX } else { 0 };
                columns.chain([None]).for_each(|column| {
                    flagged |= marks.flagged(Consumer::Upload, table, column, index)
                });
            }
            if flagged >> (index % 64) & 1 == 0 {
                continue;
            }
            let page = Page { index, rows: storage.rows_in(index) };
            self.directory.set(&mut self.page_lengths, number as usize, page.rows as u32);
            let dead = storage.dead_in(index);
            let tenants = marks.take(Consumer::Upload, table, None, index);
            let tenants = if mirror.resend { Some(PageMask::first(page.rows)) } else { tenants };
            let arrivals = tenants.map(|tenants| tenants.without(&dead));

            if let (Some(tenants), Some(arrivals)) = (&tenants, &arrivals) {
                let words = page.scatter(&mut plan.lanes[handle_lane], tenants, block as usize);
                page.copy_if_cheaper(plan, handle_lane..handle_lane + 1, block as usize, words);
                let mut found = Ok(());
                arrivals.for_each(index, |row| {
                    let slot = storage.handles()[row].index() as usize;
                    match self.directory.slot_address(cx, &mut self.slot_blocks, slot) {
                        Ok(address) => plan.lanes[slot_lane]
                            .push(number as usize * PAGE_ROWS + row % PAGE_ROWS, address),
                        Err(error) => found = Err(error),
                    }
                });
                found?;
            }

            let (mut lane, skipped) =
                (slot_lane + 1, tenants.map_or(dead, |tenants| tenants.or(&dead)));
            for part in &mirror.parts {
                let (first, base) =
                    (lane, part.regions[index] as usize * PAGE_ROWS * plan.lanes[lane].stride);
                let mut words = arrivals
                    .as_ref()
                    .map_or(0, |rows| page.scatter(&mut plan.lanes[lane], rows, base));
                lane += 1;
                for (column, field) in &part.fields {
                    if let Some(written) = marks.take(Consumer::Upload, table, Some(*column), index)
                    {
                        words += page.scatter(
                            &mut plan.lanes[lane],
                            &written.without(&skipped),
                            base + field.start,
                        );
                    }
                    lane += 1;
                }
                page.copy_if_cheaper(plan, first..lane, base, words);
            }
        }
        Ok(())
    }
}

/// One page of a table.
struct Page {
    index: usize,
    rows: usize,
}

impl Page {
    /// Adds `rows` to a lane, with the page's first row going to `base`. Returns the words that
    /// this will send.
    #[inline(always)]
    fn scatter(&self, lane: &mut Lane, rows: &PageMask, base: usize) -> usize {
        let mut count = 0;
        rows.for_each_group(
            #[inline(always)]
            |row, bits| {
                lane.push_group(self.index * PAGE_ROWS + row, base + row * lane.stride, bits);
                count += bits.count_ones() as usize;
            },
        );
        count * (1 + lane.stream.width)
    }

    /// Takes the page out of `lanes` again and sends it whole, if that is about as few words as
    /// were `scattered`. The first lane is that of whole rows.
    #[inline(always)]
    fn copy_if_cheaper(&self, plan: &mut Plan, lanes: Range<usize>, to: usize, scattered: usize) {
        let (stream, first) = (plan.lanes[lanes.start].stream, self.index * PAGE_ROWS);
        if self.rows >= MIN_COPY_ROWS && 4 * scattered >= 3 * self.rows * stream.width {
            plan.lanes[lanes].iter_mut().for_each(|lane| lane.forget_from(first));
            plan.copy(stream, first..first + self.rows, to);
        }
    }
}

/// The index of each `#[gpu]` field of a component, and its words within a row.
pub(super) fn gpu_fields(token: TypeToken) -> impl Iterator<Item = (usize, Range<usize>)> {
    let fields = token.fields().iter().enumerate().filter(|(_, field)| field.gpu_mode().is_some());
    fields.zip(0..).filter_map(move |((index, field), member)| {
        let ty = token.gpu_type()?;
        let is_whole = field.is_of(token);
        Some((index, if is_whole { 0..ty.size() / 4 } else { member_words(ty, member) }))
    })
}
