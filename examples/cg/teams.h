/* What the host and cg.fk must agree on. */
#ifndef CG_TEAMS_H
#define CG_TEAMS_H

enum { TEAM_ROWS = 64 }; /* that one team of product_by_teams multiplies */

#endif
