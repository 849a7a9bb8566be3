/* Numbers the distinct homes, nodes and steps of a naming. */
#ifndef CG_NODE_TABLE_H
#define CG_NODE_TABLE_H

#include "libcg/resolve.h"

struct cg_node_table;

/* Gives a home to each of the naming's images. */
struct cg_node_table *cg_node_table_create(struct cg_naming *naming);
/* Fills in the naming's nodes, and destroys the table. */
void cg_node_table_finish(struct cg_node_table *table);

/* The home of an image's nodes, and their name if the grouping takes it from there. */
const struct cg_home *cg_home_of_nodes(struct cg_node_table *table, const struct cg_image *image,
				       const char **name);

/* A whole is what a node would be without --separate. */
uint32_t cg_add_whole(struct cg_node_table *table, const struct cg_home *home, struct cg_label label);
/* The `node` and `function` of WHOLES are numbers of wholes; those of the step are their nodes in PART. */
uint32_t cg_add_step(struct cg_node_table *table, struct cg_step_key wholes, uint32_t part);

#endif
